cmake_minimum_required(VERSION 3.20)
project(Solver Fortran)
add_executable(main main.F90 solver.f90)
target_compile_options(main PRIVATE -O2)
