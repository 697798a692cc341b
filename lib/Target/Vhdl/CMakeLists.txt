nu_library(NuVhdl
  Circuit.cpp Connect.cpp Packages.cpp PrintBench.cpp PrintEntity.cpp
  ReadArithmetic.cpp ReadLoop.cpp Schedule.cpp WriteVhdl.cpp
  LINK NuAnalysis NuTarget)
