// RUN: %python %S/Inputs/same_as_c.py %s %t -ffp-contract=off -fno-math-errno | FileCheck %s

#include <math.h>

// CHECK: smooth: as in C, 1 cycles each
void smooth(int n, float weight, const float *x, float *y) {
  for (int i = 0; i < n; i++)
    y[i] = weight * (x[i - 1] + x[i + 1]) + 0.5F * x[i];
}

// CHECK: decay: as in C, 2 cycles each
float decay(int n, float rate, const float *x) {
  float level = 1;
  for (int i = 0; i < n; i++)
    level = rate * level + x[i];
  return level;
}

// CHECK: wild_floats: as in C, 1 cycles each
void wild_floats(int n, const float *a, const float *b, float *sum,
                 float *product, float *quotient, float *fused, int *tests) {
  for (int i = 0; i < 2 * n; i++) {
    sum[i] = a[i] - b[i];
    product[i] = a[i] * b[i];
    quotient[i] = a[i] / b[i];
    fused[i] = fmaf(a[i], b[i], fused[i]);
    tests[i] = (a[i] < b[i]) + 2 * (a[i] >= b[i]) + 4 * (a[i] != b[i]);
  }
}

// CHECK: wild_doubles: as in C, 1 cycles each
void wild_doubles(int n, double *a, const double *b, float *narrow, long *whole,
                  double *wide) {
  for (int i = 0; i < n; i++) {
    wide[i] = (double)whole[i] + narrow[i];
    narrow[i] = (float)a[i];
    if (fabs(b[i]) < 1e9)
      whole[i] = (long)(b[i] * 1000);
    a[i] = fma(a[i], b[i], wide[i]) / b[i];
  }
}
