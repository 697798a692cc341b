# Without the precompiled header, so that nu-fc can use it without MLIR.
add_library(NuExtensions STATIC Library.cpp Parse.cpp Python.cpp)
target_link_libraries(NuExtensions PUBLIC NuDialect)
