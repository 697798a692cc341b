#!/bin/bash
# Usage: TARGETS='cpu mpi' on-each-target.sh SOURCE FOLDER TOOL
# Builds SOURCE for each target, and runs it with main.c where that is possible.
set -euo pipefail
source=$1 folder=$2 tool=$3
inputs=$(dirname "$0")
mkdir -p "$folder"
cd "$folder"
export NU_EAGER=1 NU_STATS=1 OMP_NUM_THREADS=2

level=(-O2) target_option=--nu-target object=-c
[[ $tool == nu-translate ]] && level=() target_option=--target object=--emit=object

translate() { "$tool" "${level[@]}" "$source" "$@"; }
build() {
  translate "$target_option=$1" $object -o loops.o
  nu-cc --nu-target="$1" "$inputs/main.c" loops.o -o main
}
expect() { tee /dev/stderr | grep -E "$1" >/dev/null; }

for target in $TARGETS; do
  echo "$target" >&2
  case $target in
  cpu) build cpu && ./main 2>&1 | expect 'launches=2 .*fallbacks=0' ;;
  opencl) build opencl && ./main 2>&1 | expect 'launches=2 to_device=[1-9]' ;;
  cuda) build cuda && grep -ac '\.entry' loops.o | expect '^2$' ;;
  hip) build hip && grep -aq amdgcn-amd-amdhsa loops.o ;;
  mpi)
    build mpi && bash "$inputs/../../Clusters/Inputs/on-ranks.sh" 2 ./main 2>&1 |
      expect 'messages=[1-9]'
    ;;
  c)
    translate --emit=c -o out.c && grep -c 'omp parallel' out.c | expect '^2$' &&
      gcc -fopenmp out.c "$inputs/main.c" -o main && ./main
    ;;
  fortran)
    translate --emit=fortran -o out.f90 && grep -q 'omp parallel' out.f90 &&
      gfortran -fopenmp out.f90 "$inputs/main.c" -o main && ./main
    ;;
  vhdl)
    # A circuit has no work-items.
    plain=plain.${source##*.}
    grep -v nuwork "$source" >"$plain" &&
      source=$plain translate --emit=vhdl -o out.vhd && ghdl -a --std=08 out.vhd &&
      ghdl -r --std=08 automatic_tb 2>&1 | expect passed
    ;;
  *) false ;;
  esac || exit 1
done
