#!/bin/bash
# Usage: run.sh SOURCE TEMPORARY TARGET [FLAG...]
set -euo pipefail
source=$1 program=$2.$3 target=$3
shift 3

compiler=nu-cc
[[ $source != *.cpp ]] || compiler=nu-c++
"$compiler" -O2 -Wall -Werror --nu-target="$target" "$@" "$source" -lm -o "$program"
OMP_NUM_THREADS=4 timeout 120 "$program"
