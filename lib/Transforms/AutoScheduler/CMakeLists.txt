nu_library(NuAutoScheduler
  AutoSchedule.cpp
  BuildKernel.cpp
  Grouping.cpp
  Intervals.cpp
  MapKernel.cpp
  Offload.cpp
  Pivots.cpp
  PlanKernel.cpp
  Privatization.cpp
  Profile.cpp
  Recurrences.cpp
  Reductions.cpp
  Scheduler.cpp
  SpreadNest.cpp
  Temporaries.cpp
  Wavefronts.cpp
  LINK NuGenerator NuPrimitives)
