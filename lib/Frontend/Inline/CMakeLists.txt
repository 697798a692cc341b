nu_library(NuInline Bodies.cpp ImportIntoLoops.cpp InlineNamed.cpp
  LINK NuFrontend NuKernels)
