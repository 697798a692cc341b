nu_library(NuSupport Files.cpp)
