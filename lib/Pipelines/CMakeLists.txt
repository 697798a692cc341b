nu_library(NuPipelines
  EmbedKernels.cpp ExplicitKernels.cpp Pipelines.cpp Residency.cpp Translate.cpp
  Text.cpp
  LINK NuSource NuConversion NuKernels NuTarget NuTransformOps NuTransforms NuVhdl)
