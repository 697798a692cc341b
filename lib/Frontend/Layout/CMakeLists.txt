nu_library(NuLayout
  Declarations.cpp
  FieldUses.cpp
  Linearize.cpp
  Record.cpp
  SplitIntoFields.cpp
  WholeRecords.cpp
  LINK NuFrontend)
