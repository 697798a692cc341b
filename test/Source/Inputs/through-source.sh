#!/bin/bash
# Usage: [EMIT=fortran] [LEVEL=-O1] through-source.sh ARGUMENT... -o PROGRAM
# Stands in for nu-cc: writes the first source file as C or Fortran, and builds
# that with GCC, which must have no warning.
set -euo pipefail
flags=() others=() source= cc=gcc fc=gfortran
while (($#)); do
  case $1 in
  -o) output=$2 && shift ;;
  *.c | *.cpp | *.f90) if [[ $source ]]; then others+=("$1"); else source=$1; fi ;;
  --nu-target=mpi) cc=mpicc fc=mpifort ;;&
  *.o | -l* | -march=*) others+=("$1") ;;&
  *.o | -l*) ;;
  *) flags+=("$1") ;;
  esac
  shift
done

driver=nu-cc
case $source in
*.cpp) driver=nu-c++ others+=(-lstdc++) ;;
*.f90) driver=nu-fc ;;
esac
if [[ ${EMIT-c} == c ]]; then
  text=$output.c compiler=("$cc" -std=c11)
else
  mkdir -p "$output.modules"
  text=$output.f90 compiler=("$fc" -std=f2008 -J "$output.modules")
fi
$driver "${flags[@]}" --emit="${EMIT-c}" "$source" -o "$text"
"${compiler[@]}" "${LEVEL--O2}" -Wall -Werror -fopenmp -ffp-contract=off \
  -fno-strict-aliasing "$text" "${others[@]}" -lm -o "$output"
