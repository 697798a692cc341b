nu_library(NuConversion
  Common/Builders.cpp
  ImportLoops/Aliasing.cpp
  ImportLoops/Calls.cpp
  ImportLoops/Checks.cpp
  ImportLoops/Conditions.cpp
  ImportLoops/ImportLoops.cpp
  ImportLoops/Loops.cpp
  ImportLoops/Regions.cpp
  ImportLoops/Storage.cpp
  ImportLoops/Views.cpp
  KernelsToMarkers/KernelsToMarkers.cpp
  KernelsToMarkers/Teams.cpp
  LibmToLLVM/LibmToLLVM.cpp
  LowerAffine/LowerAffine.cpp
  MemoryToLLVM/MemoryToLLVM.cpp
  NuToGPU/Captures.cpp
  NuToGPU/Errors.cpp
  NuToGPU/GridsToThreads.cpp
  NuToGPU/KernelsToLLVM.cpp
  NuToGPU/NuToGPU.cpp
  NuToGPU/Outline.cpp
  NuToGPU/OutlineForRanks.cpp
  NuToRuntime/NuToRuntime.cpp
  NuToSCF/NuToSCF.cpp
  UpstreamToLLVM/UpstreamToLLVM.cpp
  LINK NuAnalysis NuDialect)
target_include_directories(NuConversion PRIVATE . ${PROJECT_SOURCE_DIR}/runtime)
