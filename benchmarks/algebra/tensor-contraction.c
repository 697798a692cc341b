// Two tensors of rank three, contracted over one index.

#include "harness.h"

void contract(int n, int m, const double t[n][m][n], const double u[m][n][n],
              double r[n][n][n][n]) {
  for (int a = 0; a < n; a++)
    for (int b = 0; b < n; b++)
      for (int c = 0; c < n; c++)
        for (int d = 0; d < n; d++) {
          r[a][b][c][d] = 0;
          for (int e = 0; e < m; e++)
            r[a][b][c][d] += t[a][e][c] * u[e][b][d];
        }
}

void benchmark(void) {
  int n = extent(40, 11), m = extent(150, 23);
  void *t = randomDoubles(n * m * n), *u = randomDoubles(m * n * n);
  void *r = randomDoubles(n * n * n * n);
  startTimer();
  contract(n, m, t, u, r);
  stopTimer();
  countOperations(1.0 * n * n * n * n * m, 8);
}
