// stencils/heat.c, on a class over `std::vector`, with lambdas.

#include "grids.h"

template <typename Visit>
static void forEachInner(const Matrix &grid, Visit visit) {
  for (size_t y = 1; y + 1 < grid.rows(); ++y)
    for (size_t x = 1; x + 1 < grid.columns(); ++x)
      visit(y, x);
}

[[gnu::noinline]] void diffuse(int steps, double rate, Matrix &u,
                               Matrix &next) {
  for (int t = 0; t < steps; ++t) {
    forEachInner(u, [&](size_t y, size_t x) {
      next(y, x) = u(y, x) + rate * (u(y - 1, x) + u(y + 1, x) + u(y, x - 1) +
                                     u(y, x + 1) - 4 * u(y, x));
    });
    forEachInner(u, [&](size_t y, size_t x) { u(y, x) = next(y, x); });
  }
}

void benchmark() {
  int steps = extent(150, 19), ny = extent(1500, 103), nx = extent(1500, 131);
  double *result = randomDoubles(ny * nx);
  Matrix u(ny, nx, result), next(ny, nx, randomDoubles(ny * nx));
  startTimer();
  diffuse(steps, 0.2, u, next);
  stopTimer();
  u.copyTo(result);
}
