#!/bin/bash
# Usage: build.sh BUILD-FOLDER OUTPUT-FOLDER SOURCE...
set -euo pipefail
build=$1 out=$2
shift 2
inputs=$(dirname "$0")
runtime=$inputs/../../../../runtime
cc=(clang -std=gnu23 -Wall -Werror -I "$inputs" -I "$runtime" -I "$build/include"
  ${SANITIZE:+-g -fsanitize=$SANITIZE})

mkdir -p "$out/mocks"
clang -x cl -cl-std=CL1.2 -O1 --target=spirv64v1.2 -c "$inputs/Kernels.h" \
  -o "$out/test.spv"
"${cc[@]}" -O1 -fPIC -c "$inputs/mock.c" -o "$out/mock.o"
"${cc[@]}" -shared -fPIC -Wl,-Bsymbolic "$out/mock.o" "$inputs/mock-cuda.c" \
  -o "$out/mocks/libcuda.so.1"
"${cc[@]}" -shared -fPIC -Wl,-Bsymbolic "$out/mock.o" "$inputs/mock-hip.c" \
  -o "$out/mocks/libamdhip64.so"
"${cc[@]}" "$@" "$inputs/harness.c" "$runtime"/{Stats,Reasons}.c -o "$out/test" \
  -L "$build/lib" -Wl,-rpath,"$build/lib" -lnurt
