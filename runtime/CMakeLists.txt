add_subdirectory(Device)

# The rest is compiled to bitcode for each target and embedded in NuTarget.
# It includes no system header, so that no cross toolchain is needed.

set(sources Checks.c Config.c Cores.c Effects.c Iterations.c Kernels.c Launch.c
  Offload.c OpenMP.c Parallel.c Reasons.c Rows.c Scratch.c Stats.c Timers.c)
set(headers Config.h Device/Abi.h Iterations.h Kernels.h Linux.h Reasons.h
  Runtime.h Threads.h)
set(flags -std=c23 -O2 -Wall -Wextra -fPIC -nostdlibinc -fno-stack-protector
  -fno-vectorize -fno-unroll-loops)
set(flags_aarch64 -mno-outline-atomics -mbranch-protection=standard)

add_custom_target(NuRuntime)
foreach(arch x86_64 aarch64)
  set(parts)
  foreach(source ${sources})
    add_custom_command(OUTPUT ${source}-${arch}.bc
      COMMAND ${LLVM_TOOLS_BINARY_DIR}/clang --target=${arch}-linux-gnu
        ${flags} ${flags_${arch}} -emit-llvm -c ${source}
        -o ${CMAKE_CURRENT_BINARY_DIR}/${source}-${arch}.bc
      WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
      DEPENDS ${source} ${headers})
    list(APPEND parts ${source}-${arch}.bc)
  endforeach()
  add_custom_command(OUTPUT Runtime-${arch}.inc
    COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-link ${parts} -o Runtime-${arch}.bc
    COMMAND ${CMAKE_COMMAND} -DINPUT=Runtime-${arch}.bc
      -DOUTPUT=Runtime-${arch}.inc -P ${CMAKE_CURRENT_SOURCE_DIR}/Embed.cmake
    DEPENDS ${parts} Embed.cmake)
  add_custom_target(NuRuntime-${arch} DEPENDS Runtime-${arch}.inc)
  add_dependencies(NuRuntime NuRuntime-${arch})
endforeach()

# For source output, which wants the code as it is written, and its names.
add_custom_command(OUTPUT PortableRows.inc
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/clang --target=x86_64-linux-gnu ${flags}
    -DNU_PORTABLE -O0 -g -fdebug-compilation-dir=. -emit-llvm -c Rows.c
    -o ${CMAKE_CURRENT_BINARY_DIR}/PortableRows.bc
  COMMAND ${CMAKE_COMMAND} -DINPUT=${CMAKE_CURRENT_BINARY_DIR}/PortableRows.bc
    -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/PortableRows.inc -P Embed.cmake
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  DEPENDS Rows.c Portable.h Runtime.h Embed.cmake)
add_custom_target(NuRuntime-portable DEPENDS PortableRows.inc)
add_dependencies(NuRuntime NuRuntime-portable)
