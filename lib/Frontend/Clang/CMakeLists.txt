find_library(NU_CLANG_LIBRARY clang-cpp REQUIRED
  PATHS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH)

nu_library(NuClangFrontend
  AtomicUpdate.cpp
  Carrier.cpp
  InlineCalls.cpp
  InsertMarkers.cpp
  KernelMarkers.cpp
  MarkerBuilder.cpp
  MarkLayout.cpp
  Messages.cpp
  ParsePragma.cpp
  PragmaHandler.cpp
  LINK NuDialect ${NU_CLANG_LIBRARY})
