// The QR factorisation by Householder reflections, in place.

#include "harness.h"

#include <math.h>

void factor(int m, int n, double *a, double *diagonal) {
  for (int k = 0; k < n; k++) {
    double squares = 0;
    for (int i = k; i < m; i++)
      squares += a[i * n + k] * a[i * n + k];
    double norm = sqrt(squares);
    for (int i = k; i < m; i++)
      a[i * n + k] /= norm;
    a[k * n + k] += 1;
    for (int j = k + 1; j < n; j++) {
      double s = 0;
      for (int i = k; i < m; i++)
        s += a[i * n + k] * a[i * n + j];
      s = -s / a[k * n + k];
      for (int i = k; i < m; i++)
        a[i * n + j] += s * a[i * n + k];
    }
    diagonal[k] = -norm;
  }
}

void benchmark(void) {
  int m = extent(900, 151), n = extent(700, 113);
  double *a = randomDoubles(m * n), *diagonal = randomDoubles(n);
  startTimer();
  factor(m, n, a, diagonal);
  stopTimer();
  countOperations(1.0 * n * n * (m - n / 3.0), 8);
}
