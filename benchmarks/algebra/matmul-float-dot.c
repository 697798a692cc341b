// A single-precision matrix product, with a scalar accumulator.

#include "harness.h"

void multiply(int m, int n, int p, const float *a, const float *b, float *c) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int k = 0; k < p; k++)
        sum += a[i * p + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

void benchmark(void) {
  int m = extent(1000, 99), n = extent(1000, 103), p = extent(1000, 71);
  float *a = randomFloats(m * p), *b = randomFloats(p * n);
  float *c = randomFloats(m * n);
  startTimer();
#ifdef USE_BLAS
  cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, p, 1, a, p, b, n,
              0, c, n);
#else
  multiply(m, n, p, a, b, c);
#endif
  stopTimer();
  countOperations(1.0 * m * n * p, 4);
}
