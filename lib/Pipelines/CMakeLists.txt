nu_library(NuPipelines
  EmbedKernels.cpp ExplicitKernels.cpp Pipelines.cpp Residency.cpp Translate.cpp
  LINK NuConversion NuKernels NuTarget NuTransformOps NuTransforms)
