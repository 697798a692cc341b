// stencils/heat.c, on vectors of vectors.

#include "grids.h"

[[gnu::noinline]] void diffuse(int steps, double rate, Rows &u, Rows &next) {
  size_t ny = u.size(), nx = u[0].size();
  for (int t = 0; t < steps; ++t) {
    for (size_t y = 1; y < ny - 1; ++y)
      for (size_t x = 1; x < nx - 1; ++x)
        next[y][x] = u[y][x] + rate * (u[y - 1][x] + u[y + 1][x] + u[y][x - 1] +
                                       u[y][x + 1] - 4 * u[y][x]);
    for (size_t y = 1; y < ny - 1; ++y)
      for (size_t x = 1; x < nx - 1; ++x)
        u[y][x] = next[y][x];
  }
}

void benchmark() {
  int steps = extent(150, 19), ny = extent(1500, 103), nx = extent(1500, 131);
  double *result = randomDoubles(ny * nx);
  Rows u = makeRows(ny, nx, result);
  Rows next = makeRows(ny, nx, randomDoubles(ny * nx));
  startTimer();
  diffuse(steps, 0.2, u, next);
  stopTimer();
  copyRows(u, result);
}
