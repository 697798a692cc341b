nu_library(NuCAPI
  Buffer.cpp Build.cpp Compile.cpp Directives.cpp Handles.cpp Module.cpp
  Program.cpp
  LINK NuPipelines)
target_include_directories(NuCAPI PRIVATE ${PROJECT_SOURCE_DIR}/runtime/include)
add_library(NuCompiler SHARED $<TARGET_OBJECTS:NuCAPI>)
target_link_libraries(NuCompiler PRIVATE NuPipelines nurt)

add_library(Nu SHARED Loader.cpp)
target_compile_definitions(Nu PRIVATE NU_VERSION="${PROJECT_VERSION}"
  NU_COMPILER="/$<TARGET_FILE_NAME:NuCompiler>")
target_link_libraries(Nu PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(Nu PROPERTIES SOVERSION 1)
add_dependencies(Nu NuCompiler)

# Both export the C API alone.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/Exports.map)
foreach(library Nu NuCompiler)
  target_link_options(${library} PRIVATE
    LINKER:--version-script=${exports},-z,defs,-z,nodelete)
  set_target_properties(${library} PROPERTIES LINK_DEPENDS ${exports})
endforeach()
