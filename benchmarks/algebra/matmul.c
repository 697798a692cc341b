// The plain three-loop matrix product, summing into the output.

#include "harness.h"

void multiply(int m, int n, int p, const double *a, const double *b,
              double *c) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < p; k++)
        c[i * n + j] += a[i * p + k] * b[k * n + j];
}

void benchmark(void) {
  int m = extent(1000, 101), n = extent(1000, 67), p = extent(1000, 211);
  double *a = randomDoubles(m * p), *b = randomDoubles(p * n);
  double *c = randomDoubles(m * n);
  startTimer();
#ifdef USE_BLAS
  cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, p, 1, a, p, b, n,
              1, c, n);
#else
  multiply(m, n, p, a, b, c);
#endif
  stopTimer();
  countOperations(1.0 * m * n * p, 8);
}
