nu_library(NuSource
  CWords.cpp Declarations.cpp Effects.cpp Exposure.cpp Expressions.cpp
  Folding.cpp FortranData.cpp FortranDetours.cpp
  FortranWords.cpp Jumps.cpp LaneLoops.cpp Names.cpp PrintC.cpp Printer.cpp
  PrintFortran.cpp Products.cpp Program.cpp
  Registers.cpp Speculation.cpp Temporaries.cpp TranslateArithmetic.cpp
  TranslateBlocks.cpp TranslateControlFlow.cpp TranslateGlobals.cpp TranslateLanes.cpp
  TranslateMemory.cpp TranslateModule.cpp TranslateStack.cpp TranslateValues.cpp WriteSource.cpp
  LINK NuDialect NuTarget)
