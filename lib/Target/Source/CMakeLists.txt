nu_library(NuSource
  CWords.cpp Declarations.cpp Effects.cpp Expressions.cpp Folding.cpp FortranDetours.cpp
  FortranWords.cpp Jumps.cpp LaneLoops.cpp Names.cpp PrintC.cpp Printer.cpp
  PrintFortran.cpp Program.cpp Registers.cpp Temporaries.cpp TranslateArithmetic.cpp
  TranslateBlocks.cpp TranslateControlFlow.cpp TranslateLanes.cpp
  TranslateMemory.cpp TranslateModule.cpp TranslateValues.cpp WriteSource.cpp
  LINK NuDialect NuTarget)
