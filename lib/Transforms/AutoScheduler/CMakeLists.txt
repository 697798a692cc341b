nu_library(NuAutoScheduler
  AutoSchedule.cpp
  BuildKernel.cpp
  Grouping.cpp
  MapKernel.cpp
  Offload.cpp
  Pivots.cpp
  PlanKernel.cpp
  Privatization.cpp
  Profile.cpp
  Reductions.cpp
  Scheduler.cpp
  Temporaries.cpp
  Wavefronts.cpp
  LINK NuGenerator NuPrimitives)
