nu_library(NuTarget
  DeviceAtomics.cpp DeviceBackEnds.cpp DeviceCode.cpp Devices.cpp
  Emit.cpp Identifiers.cpp Machine.cpp PassRunner.cpp Runtime.cpp Tools.cpp
  VectorMath.cpp
  LINK NuSupport)
target_include_directories(NuTarget PRIVATE ${PROJECT_BINARY_DIR}/runtime
  ${PROJECT_SOURCE_DIR}/runtime)
add_dependencies(NuTarget NuRuntime)

# The vendors' math libraries are optional.
find_package(CUDAToolkit QUIET)
find_file(NU_LIBDEVICE libdevice.10.bc
  HINTS ${CUDAToolkit_LIBRARY_ROOT} ${CUDAToolkit_BIN_DIR}/..
  PATHS /usr/local/cuda /usr/lib/cuda PATH_SUFFIXES nvvm/libdevice)
find_file(NU_OCML ocml.bc
  PATHS /opt/rocm /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}
  PATH_SUFFIXES amdgcn/bitcode)

set_source_files_properties(Emit.cpp PROPERTIES COMPILE_DEFINITIONS
  "NU_CLANG=\"${LLVM_TOOLS_BINARY_DIR}/clang\"")
set_source_files_properties(DeviceBackEnds.cpp PROPERTIES COMPILE_DEFINITIONS
  "NU_LLD=\"${LLVM_TOOLS_BINARY_DIR}/ld.lld\";NU_LIBDEVICE=\"${NU_LIBDEVICE}\";NU_OCML=\"${NU_OCML}\"")

add_subdirectory(Source)
add_subdirectory(Vhdl)
