# How every Nu library and tool is compiled.

# isl is the copy inside libLLVM, whose headers come with Polly.
include_directories(SYSTEM ${LLVM_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS}/polly
  ${PROJECT_BINARY_DIR}/include)
include_directories(${PROJECT_SOURCE_DIR}/include)
add_compile_options(-Wall -Wextra -Wno-unused-parameter
  -Wno-missing-field-initializers -fno-exceptions -fvisibility-inlines-hidden)
add_link_options(-fuse-ld=lld)

# Clang, flang and Python load Nu, and have no sanitizer of their own. So the
# sanitizers' library is a shared one, which the tests preload.
option(NU_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
if(NU_SANITIZE)
  # A driver's functions are called with `void *` for their handles.
  add_compile_options(-fsanitize=address,undefined -fno-sanitize=function,vptr
    -fno-sanitize-recover=all -gline-tables-only -D_GLIBCXX_ASSERTIONS)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER}
    -print-file-name=libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so
    OUTPUT_VARIABLE NU_SANITIZER_LIBRARY OUTPUT_STRIP_TRAILING_WHITESPACE)
  cmake_path(GET NU_SANITIZER_LIBRARY PARENT_PATH folder)
  add_link_options(-fsanitize=address,undefined -shared-libsan
    LINKER:-rpath,${folder})
endif()

# Upstream's headers take most of a file's compile time, so all of Nu shares
# one precompiled copy.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/Precompiled.cpp CONTENT "")
add_library(NuPrecompiled OBJECT ${PROJECT_BINARY_DIR}/Precompiled.cpp)
target_precompile_headers(NuPrecompiled PRIVATE
  ${PROJECT_SOURCE_DIR}/cmake/Precompiled.h)

# Everything that TableGen writes; each library waits for it.
add_custom_target(NuGenerated)

# nu_tablegen(Name.td OUTPUT FLAGS [OUTPUT FLAGS]...)
function(nu_tablegen source)
  set(LLVM_TARGET_DEFINITIONS ${source})
  while(ARGN)
    list(POP_FRONT ARGN output flags)
    separate_arguments(flags)
    mlir_tablegen(${output} ${flags})
  endwhile()
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  string(MAKE_C_IDENTIFIER ${folder}/${source} target)
  add_custom_target(${target} DEPENDS ${TABLEGEN_OUTPUT})
  add_dependencies(NuGenerated ${target})
endfunction()

# nu_library(Name SOURCE... [LINK Library...])
function(nu_library name)
  cmake_parse_arguments(ARG "" "" "LINK" ${ARGN})
  add_library(${name} STATIC ${ARG_UNPARSED_ARGUMENTS})
  target_precompile_headers(${name} REUSE_FROM NuPrecompiled)
  target_link_libraries(${name} PUBLIC ${ARG_LINK} MLIR LLVM)
  add_dependencies(${name} NuGenerated)
endfunction()

# nu_tool(name SOURCE... [LINK Library...])
function(nu_tool name)
  cmake_parse_arguments(ARG "" "" "LINK" ${ARGN})
  # Compiled as a library is, since the precompiled header needs equal flags.
  add_library(${name}-main OBJECT ${ARG_UNPARSED_ARGUMENTS})
  target_precompile_headers(${name}-main REUSE_FROM NuPrecompiled)
  add_dependencies(${name}-main NuGenerated)
  add_executable(${name})
  target_link_libraries(${name} PRIVATE ${name}-main ${ARG_LINK})
endfunction()
