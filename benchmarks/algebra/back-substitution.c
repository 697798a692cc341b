// Solves an upper triangular system for many right-hand sides, one at a time.

#include "harness.h"

void solve(int n, int sides, const double *u, double *x) {
  for (int r = 0; r < sides; r++)
    for (int i = n - 1; i >= 0; i--) {
      double rest = x[r * n + i];
      for (int j = i + 1; j < n; j++)
        rest -= u[i * n + j] * x[r * n + j];
      x[r * n + i] = rest / u[i * n + i];
    }
}

void benchmark(void) {
  int n = extent(1000, 107), sides = extent(600, 43);
  double *u = randomDoubles(n * n), *x = randomDoubles(sides * n);
  for (int i = 0; i < n; i++)
    u[i * n + i] += n;
  startTimer();
#ifdef USE_BLAS
  cblas_dtrsm(CblasRowMajor, CblasRight, CblasUpper, CblasTrans, CblasNonUnit,
              sides, n, 1, u, n, x, n);
#else
  solve(n, sides, u, x);
#endif
  stopTimer();
  countOperations(0.5 * sides * n * n, 8);
}
