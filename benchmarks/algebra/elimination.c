// Gaussian elimination without pivoting, keeping the multipliers in place.

#include "harness.h"

void eliminate(int n, double *a) {
  for (int k = 0; k < n - 1; k++)
    for (int i = k + 1; i < n; i++) {
      double factor = a[i * n + k] / a[k * n + k];
      a[i * n + k] = factor;
      for (int j = k + 1; j < n; j++)
        a[i * n + j] -= factor * a[k * n + j];
    }
}

void benchmark(void) {
  int n = extent(1500, 139);
  double *a = randomDoubles(n * n);
  for (int i = 0; i < n; i++)
    a[i * n + i] += n;
  startTimer();
#ifdef USE_BLAS
  dgetrf_(&n, &n, a, &n, randomInts(n, 1), &(int){0});
#else
  eliminate(n, a);
#endif
  stopTimer();
  countOperations(1.0 * n * n * n / 3, 8);
}
