// A single-precision matrix product, in the loop order that vectorises as is.

#include "harness.h"

void multiply(int m, int n, int p, const float *a, const float *b, float *c) {
  for (int i = 0; i < m; i++)
    for (int k = 0; k < p; k++)
      for (int j = 0; j < n; j++)
        c[i * n + j] += a[i * p + k] * b[k * n + j];
}

void benchmark(void) {
  int m = extent(1500, 53), n = extent(1500, 131), p = extent(1500, 263);
  float *a = randomFloats(m * p), *b = randomFloats(p * n);
  float *c = randomFloats(m * n);
  startTimer();
#ifdef USE_BLAS
  cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, p, 1, a, p, b, n,
              1, c, n);
#else
  multiply(m, n, p, a, b, c);
#endif
  stopTimer();
  countOperations(1.0 * m * n * p, 4);
}
