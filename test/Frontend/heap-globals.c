// A loop that Nu leaves alone is still known to copy between distinct arrays.
//
// RUN: nu-cc -O3 -S -emit-llvm --nu-report %s -o - 2>&1 | FileCheck %s
// CHECK: remark: optimised

#include <stdlib.h>

static double *from, *to;

void allocate(int n) {
  from = malloc(n * n * sizeof *from);
  to = malloc(n * n * sizeof *to);
}

void transpose(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      from[i * n + j] = to[j * n + i];
}

// CHECK-LABEL: define {{.*}} @readBack(
// CHECK: ret double 1.0
double readBack(int i) {
  from[i] = 1;
  to[i] = 2;
  return from[i];
}
