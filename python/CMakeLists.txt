# The package `nu` is laid out in build/python, as links to the sources.

set(package ${CMAKE_CURRENT_BINARY_DIR}/nu)
file(MAKE_DIRECTORY ${package}/lib)
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/nu
  nu/*.py nu/*.pyi nu/py.typed nu/_front)
foreach(source ${sources})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/nu/${source} ${package}/${source}
    SYMBOLIC)
endforeach()
file(CREATE_LINK ../../../lib/libNu.so.1 ${package}/lib/libNu.so.1 SYMBOLIC)

# It holds no LLVM, so that a cached function starts quickly.
Python3_add_library(NuPython MODULE WITH_SOABI
  native/Arguments.cpp native/Call.cpp native/Dispatcher.cpp native/Results.cpp)
target_compile_definitions(NuPython PRIVATE NU_VERSION="${PROJECT_VERSION}")
target_compile_options(NuPython PRIVATE -O2 -fvisibility=hidden)
set_target_properties(NuPython PROPERTIES
  OUTPUT_NAME _dispatch LIBRARY_OUTPUT_DIRECTORY ${package})
add_dependencies(NuPython Nu)
