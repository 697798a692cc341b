// Inner counters that are declared outside a region are shared by mistake. The
// host compiler keeps them in registers, and so does Nu.
//
// RUN: nu-cc -O3 -fopenmp --nu-report -c %s -o %t.o 2>&1 | FileCheck %s
// RUN: %same-as-clang -fopenmp

#include "../Hazards/Inputs/hazard.h"

NEST multiply(int n, const float *a, const float *b, float *c) {
  int i, j = -1, k = -1;
  // CHECK: .c:[[@LINE+1]]:1: remark: optimised: tiled {{.*}} vectorised 'j'
#pragma omp parallel for num_threads(1)
  for (i = 0; i < n; i++)
    for (k = 0; k < n; k++)
      for (j = 0; j < n; j++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
  printf("%d %d\n", j, k);
}

void test(int n) {
  TRY(multiply(n, floats(n * n), floats(n * n), floats(n * n)));
}
