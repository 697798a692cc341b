# A project of its own, which needs only an installed Nu.
cmake_minimum_required(VERSION 3.25)
project(Scheme CXX)
find_package(Nu REQUIRED)

add_executable(scheme Compiler.cpp Reader.cpp main.cpp)
target_compile_features(scheme PRIVATE cxx_std_20)
target_link_libraries(scheme Nu::Nu)
