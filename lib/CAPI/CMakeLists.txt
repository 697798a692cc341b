nu_library(NuCAPI
  Buffer.cpp Build.cpp Compile.cpp Handles.cpp Module.cpp Program.cpp
  LINK NuPipelines)
target_include_directories(NuCAPI PRIVATE ${PROJECT_SOURCE_DIR}/runtime/include)
set_source_files_properties(Handles.cpp PROPERTIES COMPILE_DEFINITIONS
  NU_VERSION="${PROJECT_VERSION}")

# libNu exports the C API alone, so it may share a process with another MLIR.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/Exports.map)
add_library(Nu SHARED $<TARGET_OBJECTS:NuCAPI>)
target_link_libraries(Nu PRIVATE NuPipelines nurt ${CMAKE_DL_LIBS})
target_link_options(Nu PRIVATE
  LINKER:--version-script=${exports},-z,defs,-z,nodelete)
set_target_properties(Nu PROPERTIES LINK_DEPENDS ${exports} SOVERSION 1)
