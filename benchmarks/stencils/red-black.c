// Red-black relaxation of a square grid.

#include "harness.h"

void relax(int sweeps, int n, double u[n][n]) {
  for (int sweep = 0; sweep < sweeps; sweep++)
    for (int colour = 0; colour < 2; colour++)
      for (int i = 1; i < n - 1; i++)
        for (int j = 1 + (i + colour) % 2; j < n - 1; j += 2)
          u[i][j] =
              0.25 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]);
}

void benchmark(void) {
  int sweeps = extent(100, 9), n = extent(1200, 91);
  void *u = randomDoubles(n * n);
  startTimer();
  relax(sweeps, n, u);
  stopTimer();
  countOperations(4.0 * sweeps * n * n, 8);
}
