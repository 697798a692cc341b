// Explicit diffusion on a plate: compute the next field, then copy it back.

#include "harness.h"

void diffuse(int steps, int ny, int nx, double rate, double *u, double *next) {
  for (int t = 0; t < steps; t++) {
    for (int y = 1; y < ny - 1; y++)
      for (int x = 1; x < nx - 1; x++)
        next[y * nx + x] =
            u[y * nx + x] +
            rate * (u[(y - 1) * nx + x] + u[(y + 1) * nx + x] +
                    u[y * nx + x - 1] + u[y * nx + x + 1] - 4 * u[y * nx + x]);
    for (int y = 1; y < ny - 1; y++)
      for (int x = 1; x < nx - 1; x++)
        u[y * nx + x] = next[y * nx + x];
  }
}

void benchmark(void) {
  int steps = extent(150, 19), ny = extent(1500, 103), nx = extent(1500, 131);
  double *u = randomDoubles(ny * nx), *next = randomDoubles(ny * nx);
  startTimer();
  diffuse(steps, ny, nx, 0.2, u, next);
  stopTimer();
  countOperations(5.0 * steps * ny * nx, 8);
}
