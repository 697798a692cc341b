// Solves a lower triangular system for all the columns of a matrix.

#include "harness.h"

void solve(int n, int m, const double *l, const double *b, double *x) {
  for (int column = 0; column < m; column++)
    for (int i = 0; i < n; i++) {
      double sum = b[i * m + column];
      for (int k = 0; k < i; k++)
        sum -= l[i * n + k] * x[k * m + column];
      x[i * m + column] = sum / l[i * n + i];
    }
}

void benchmark(void) {
  int n = extent(1000, 113), m = extent(700, 57);
  double *l = randomDoubles(n * n), *b = randomDoubles(n * m),
         *x = randomDoubles(n * m);
  for (int i = 0; i < n; i++)
    l[i * n + i] += n;
  startTimer();
  solve(n, m, l, b, x);
  stopTimer();
  countOperations(0.5 * n * n * m, 8);
}
