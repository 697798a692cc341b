// The dominant eigenvector, by repeated matrix-vector products.

#include "harness.h"

#include <math.h>

void iterate(int steps, int n, const double *a, double *x, double *y) {
  for (int step = 0; step < steps; step++) {
    for (int i = 0; i < n; i++) {
      double sum = 0;
      for (int j = 0; j < n; j++)
        sum += a[i * n + j] * x[j];
      y[i] = sum;
    }
    double norm = 0;
    for (int i = 0; i < n; i++)
      norm += y[i] * y[i];
    norm = sqrt(norm);
    for (int i = 0; i < n; i++)
      x[i] = y[i] / norm;
  }
}

void benchmark(void) {
  int steps = extent(30, 3), n = extent(2500, 271);
  double *a = randomDoubles(n * n), *x = randomDoubles(n);
  double *y = randomDoubles(n);
  startTimer();
  iterate(steps, n, a, x, y);
  stopTimer();
  countOperations(1.0 * steps * n * n, 8);
}
