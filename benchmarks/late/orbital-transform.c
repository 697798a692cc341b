// One quarter of the transformation of two-electron integrals to orbitals.

#include "harness.h"

void transform(int n, const double c[n][n], const double g[n][n][n][n],
               double out[n][n][n][n]) {
  for (int p = 0; p < n; p++)
    for (int q = 0; q < n; q++)
      for (int nu = 0; nu < n; nu++)
        for (int r = 0; r < n; r++)
          for (int s = 0; s < n; s++)
            out[p][q][r][s] += c[nu][q] * g[p][nu][r][s];
}

void benchmark(void) {
  int n = extent(55, 13);
  void *c = randomDoubles(n * n), *g = randomDoubles(n * n * n * n);
  void *out = randomDoubles(n * n * n * n);
  startTimer();
  transform(n, c, g, out);
  stopTimer();
  countOperations(1.0 * n * n * n * n * n, 8);
}
