nu_library(NuLayout
  Declarations.cpp
  FieldUses.cpp
  Linearize.cpp
  Pointers.cpp
  Record.cpp
  SplitIntoFields.cpp
  WholeRecords.cpp
  LINK NuFrontend)
