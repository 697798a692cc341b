// Fast math lets vectors go to the library whole.
//
// REQUIRES: avx2
// RUN: %nu-cc -O3 -march=x86-64-v3 -ffast-math -S %s -o - | FileCheck %s
// RUN: %nu-cc -O3 -march=x86-64-v3 -fno-math-errno -S %s -o - | not grep _ZGV
// RUN: %nu-cc -O3 -march=native -ffast-math %s -lm -o %t && %t

#include <math.h>

enum { Count = 1003 };

// CHECK-DAG: _ZGVdN4v_exp
// CHECK-DAG: _ZGVdN4vv_pow
// CHECK-DAG: _ZGVbN4v_sinf
__attribute__((noinline)) void compute(int n, const double *x, double *y) {
  for (int i = 0; i < n; i++)
    y[i] = exp(x[i]) + pow(x[i], x[i]) + sinf((float)x[i]);
}

int main(void) {
  static double x[Count], y[Count];
  for (int i = 0; i < Count; i++)
    x[i] = 0.001 * (i + 1);
  compute(Count, x, y);
  for (volatile int i = 0; i < Count; i++)
    if (fabsl(y[i] - (expl(x[i]) + powl(x[i], x[i]) + sinl(x[i]))) > 1e-6)
      return 1;
  return 0;
}
