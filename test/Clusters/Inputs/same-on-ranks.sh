#!/bin/bash
# Usage: same-on-ranks.sh SOURCE TEMPORARY TARGET 'COUNT...' [FLAG...]
# Fails unless SOURCE prints the same on each count of ranks as after clang -O1
# or flang -O1. Leaves the report in TEMPORARY.report, and prints the counters.
set -euo pipefail
source=$1 temporary=$2 target=$3 counts=$4
shift 4

host=clang-22 compiler=nu-cc flags=("$@" -lm)
[[ $source != *.f90 ]] || host=flang-22 compiler=nu-fc flags+=(-ffp-contract=off)
[[ $(uname -m) != x86_64 ]] || flags+=(-march=native)
"$host" -O1 "$source" "${flags[@]}" -o "$temporary.host"
"$temporary.host" >"$temporary.expected"
test -s "$temporary.expected"

"$compiler" -O2 --nu-target="$target" --nu-report "$source" "${flags[@]}" \
  -o "$temporary.nu" 2>"$temporary.report" || { cat "$temporary.report" >&2 && false; }
for count in $counts; do
  NU_EAGER=1 NU_STATS=1 bash "$(dirname "$0")/on-ranks.sh" "$count" "$temporary.nu" \
    2>"$temporary.stats" </dev/null | diff "$temporary.expected" - >&2 ||
    { cat "$temporary.stats" >&2 && false; }
  echo "$count: $(cat "$temporary.stats")"
done
