cmake_minimum_required(VERSION 3.25)
project(Nu VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

find_package(MLIR REQUIRED CONFIG)
find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter
  OPTIONAL_COMPONENTS Development.Module)
list(APPEND CMAKE_MODULE_PATH
  ${PROJECT_SOURCE_DIR}/cmake ${MLIR_CMAKE_DIR} ${LLVM_CMAKE_DIR})
include(TableGen)
include(AddLLVM)
include(AddMLIR)
include(AddNu)

add_subdirectory(include/Nu)
add_subdirectory(runtime)
add_subdirectory(lib)
add_subdirectory(tools)
if(Python3_Development.Module_FOUND)
  add_subdirectory(python)
endif()
add_subdirectory(test)

include(Install)
