// The plain three-loop matrix product, with a scalar accumulator.

#include "harness.h"

void multiply(int m, int n, int p, const double *a, const double *b,
              double *c) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < p; k++)
        sum += a[i * p + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

void benchmark(void) {
  int m = extent(900, 67), n = extent(1100, 101), p = extent(1000, 199);
  double *a = randomDoubles(m * p), *b = randomDoubles(p * n);
  double *c = randomDoubles(m * n);
  startTimer();
#ifdef USE_BLAS
  cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, p, 1, a, p, b, n,
              0, c, n);
#else
  multiply(m, n, p, a, b, c);
#endif
  stopTimer();
  countOperations(1.0 * m * n * p, 8);
}
