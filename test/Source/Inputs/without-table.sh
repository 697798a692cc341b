#!/bin/bash
# Usage: without-table.sh ARGUMENT...
# through-source.sh for the fuzzer's files as Fortran, which cannot hold their
# table of functions. That goes to a file of its own.
set -euo pipefail
for argument; do [[ $argument != *.c ]] || source=$argument; done
{
  echo '#include "driver.h"'
  sed -n 's/^static \(void run[0-9]*(void)\) {$/\1;/p; /^const struct Program/p' "$source"
} >"$source.table.c"
sed -i 's/^static \(void run[0-9]*(void)\)/\1/; /^const struct Program/d' "$source"
here=$(dirname "$0")
gcc -c -I"$here/../../Fuzz/Inputs" "$source.table.c" -o "$source.table.o"
EMIT=fortran exec "$here/through-source.sh" "$@" "$source.table.o"
