// An implicit step in each column, by a solver that allocates its own scratch.

#include "harness.h"

#include <stdlib.h>

static void solve(int n, const double *mixing, double *u) {
  double *upper = malloc(n * sizeof *upper);
  if (!upper)
    abort();
  upper[0] = 0;
  for (int k = 1; k < n; k++) {
    double pivot = 1 + mixing[k] * (2 + upper[k - 1]);
    upper[k] = -mixing[k] / pivot;
    u[k] = (u[k] + mixing[k] * u[k - 1]) / pivot;
  }
  for (int k = n - 2; k >= 0; k--)
    u[k] -= upper[k] * u[k + 1];
  free(upper);
}

void mix(int columns, int n, const double *mixing, double *u) {
#pragma omp parallel for
  for (int i = 0; i < columns; i++)
    solve(n, mixing + i * n, u + i * n);
}

void benchmark(void) {
  int columns = extent(20000, 173), n = extent(120, 47);
  double *mixing = randomDoubles(columns * n), *u = randomDoubles(columns * n);
  startTimer();
  mix(columns, n, mixing, u);
  stopTimer();
  countOperations((4.0 + 2 * SlowOperation) * columns * n, 8);
}
