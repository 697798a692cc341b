nu_library(NuDirectives
  Advice.cpp
  ApplyDirectives.cpp
  ChangeLayout.cpp
  Counting.cpp
  Cuts.cpp
  Director.cpp
  DistributeBody.cpp
  MakeKernels.cpp
  Scan.cpp
  User/Attach.cpp
  User/Describe.cpp
  User/Formulas.cpp
  User/Interpreter.cpp
  User/Rewrite.cpp
  User/Steps.cpp
  Versions.cpp
  LINK NuAutoScheduler NuExtensions NuGenerator NuPrimitives)
