// Cholesky's factorisation, a column at a time.

#include "harness.h"

#include <math.h>

void factor(int n, double *a) {
  for (int j = 0; j < n; j++) {
    for (int k = 0; k < j; k++)
      a[j * n + j] -= a[j * n + k] * a[j * n + k];
    a[j * n + j] = sqrt(a[j * n + j]);
    for (int i = j + 1; i < n; i++) {
      for (int k = 0; k < j; k++)
        a[i * n + j] -= a[i * n + k] * a[j * n + k];
      a[i * n + j] /= a[j * n + j];
    }
  }
}

void benchmark(void) {
  int n = extent(1800, 139);
  double *a = randomDoubles(n * n);
  for (int i = 0; i < n; i++)
    a[i * n + i] += n;
  startTimer();
#ifdef USE_BLAS
  dpotrf_("U", &n, a, &n, &(int){0});
#else
  factor(n, a);
#endif
  stopTimer();
  countOperations(1.0 * n * n * n / 6, 8);
}
