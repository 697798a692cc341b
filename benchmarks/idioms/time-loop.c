// Relaxation on a grid, with a parallel loop for each sweep of each time step.

#include "harness.h"

static void sweep(int ny, int nx, const double *from, double *to) {
#pragma omp parallel for
  for (int y = 1; y < ny - 1; y++)
    for (int x = 1; x < nx - 1; x++)
      to[y * nx + x] = 0.2 * (from[y * nx + x] + from[(y - 1) * nx + x] +
                              from[(y + 1) * nx + x] + from[y * nx + x - 1] +
                              from[y * nx + x + 1]);
}

void relax(int steps, int ny, int nx, double *u, double *v) {
  for (int t = 0; t < steps; t++) {
    sweep(ny, nx, u, v);
    sweep(ny, nx, v, u);
  }
}

void benchmark(void) {
  int steps = extent(30, 9), ny = extent(2000, 103), nx = extent(2000, 131);
  double *u = randomDoubles(ny * nx), *v = randomDoubles(ny * nx);
  startTimer();
  relax(steps, ny, nx, u, v);
  stopTimer();
  countOperations(10.0 * steps * ny * nx, 8);
}
