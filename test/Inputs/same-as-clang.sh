#!/bin/bash
# Usage: same-as-clang.sh COMPILER SOURCE TEMPORARY [FLAG...]
# Fails unless SOURCE prints the same after COMPILER -O3 as after clang -O1, for
# each vector width that the host has, on several thread counts. With
# WIDTHS=widest or WIDTHS=narrowest in the environment, it tries only that one.
# NU_FLAGS may hold a flag for COMPILER alone.
# For C++ and Fortran, clang++ and flang take the place of clang.
set -euo pipefail
compiler=$1 source=$2 temporary=$3
shift 3

case $source in
*.cpp) host=clang++-22 ;;
*.[fF] | *.[fF]90) host=flang-22 ;;
*) host=clang-22 ;;
esac

targets=(-mcpu=native)
if [[ $(uname -m) == x86_64 ]]; then
  targets=(-march=native -march=x86-64)
  if grep -qw avx512f /proc/cpuinfo; then targets+=(-march=x86-64-v3); fi
  case ${WIDTHS-all} in
  widest) targets=(-march=native) ;;
  narrowest) targets=(-march=x86-64) ;;
  esac
fi

# In seconds of processor time, which a busy machine does not inflate.
ulimit -t 30

clang-22 -O1 -c "$(dirname "$0")/buffers.c" -o "$temporary.buffers.o"
inputs=(-ffp-contract=off "$@" "$source" "$temporary.buffers.o" -lm)
"$host" -O1 "${inputs[@]}" -o "$temporary.clang"
"$temporary.clang" >"$temporary.expected"
test -s "$temporary.expected"

compare() {
  echo "$target $*"
  env "$@" timeout 120 "$temporary.nu" | diff "$temporary.expected" -
}

for target in "${targets[@]}"; do
  "$compiler" ${NU_FLAGS:+"$NU_FLAGS"} -O3 "$target" "${inputs[@]}" -o "$temporary.nu"
  compare OMP_NUM_THREADS=2
  for threads in 1 2 7; do
    compare OMP_NUM_THREADS=$threads NU_EAGER=1
  done
done
