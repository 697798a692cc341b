// Many independent tridiagonal systems by Thomas's algorithm, with one scratch
// row.

#include "harness.h"

void solve(int lines, int n, const double *lower, const double *diagonal,
           const double *upper, double *x, double *scratch) {
  for (int l = 0; l < lines; l++) {
    scratch[0] = upper[l * n] / diagonal[l * n];
    x[l * n] /= diagonal[l * n];
    for (int i = 1; i < n; i++) {
      double pivot = diagonal[l * n + i] - lower[l * n + i] * scratch[i - 1];
      scratch[i] = upper[l * n + i] / pivot;
      x[l * n + i] =
          (x[l * n + i] - lower[l * n + i] * x[l * n + i - 1]) / pivot;
    }
    for (int i = n - 2; i >= 0; i--)
      x[l * n + i] -= scratch[i] * x[l * n + i + 1];
  }
}

void benchmark(void) {
  int lines = extent(5000, 101), n = extent(1000, 59);
  double *lower = randomDoubles(lines * n), *upper = randomDoubles(lines * n);
  double *diagonal = randomDoubles(lines * n), *x = randomDoubles(lines * n);
  double *scratch = randomDoubles(n);
  for (int i = 0; i < lines * n; i++)
    diagonal[i] += 2;
  startTimer();
  solve(lines, n, lower, diagonal, upper, x, scratch);
  stopTimer();
  countOperations((3.0 + 2 * SlowOperation) * lines * n, 8);
}
