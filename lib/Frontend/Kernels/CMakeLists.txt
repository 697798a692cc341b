nu_library(NuKernels
  Aliases.cpp
  Atomics.cpp
  Barriers.cpp
  Declarations.cpp
  Entries.cpp
  Flatten.cpp
  Invariants.cpp
  Kernel.cpp
  Launch.cpp
  LowerKernels.cpp
  OddIntegers.cpp
  Outline.cpp
  Pointers.cpp
  Ranges.cpp
  RangesOfConditions.cpp
  RangesOfLoops.cpp
  Ranks.cpp
  Utils.cpp
  LINK NuFrontend)
target_include_directories(NuKernels PRIVATE ${PROJECT_SOURCE_DIR}/runtime)
