#!/bin/bash
# Usage: SANITIZE=address|thread sanitized-nu-cc.sh FLAG... FILE.c OBJECT... -o PROGRAM
# Builds as nu-cc does, but instruments the code after Nu has made it, with the
# runtime that it embeds. Under -fsanitize, Nu would leave the loops alone.
set -euo pipefail
flags=() linked=()
while (($#)); do
  case $1 in
  -o) program=$2 && shift ;;
  *.o | -l*) linked+=("$1") ;;
  *) flags+=("$1") ;;
  esac
  shift
done

# ThreadSanitizer takes no notice of wide accesses, nor of the masked ones that
# the target has.
passes=forceattrs
[[ $SANITIZE == thread ]] &&
  passes+=',function(scalarize-masked-mem-intrin,scalarizer<load-store>)'
nu-cc "${flags[@]}" -c -emit-llvm -o - |
  opt-22 -passes="$passes" -force-attribute="sanitize_$SANITIZE" -o "$program.bc"
clang-22 -fsanitize="$SANITIZE" "$program.bc" "$(dirname "$0")/sanitizer-options.c" \
  "${linked[@]}" -o "$program"
