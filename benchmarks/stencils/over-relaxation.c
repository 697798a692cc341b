// Poisson's equation by successive over-relaxation, in place.

#include "harness.h"

void relax(int sweeps, int ny, int nx, double omega, const double *source,
           double *phi) {
  for (int sweep = 0; sweep < sweeps; sweep++)
    for (int y = 1; y < ny - 1; y++)
      for (int x = 1; x < nx - 1; x++) {
        double mean = 0.25 * (phi[(y - 1) * nx + x] + phi[(y + 1) * nx + x] +
                              phi[y * nx + x - 1] + phi[y * nx + x + 1] -
                              source[y * nx + x]);
        phi[y * nx + x] += omega * (mean - phi[y * nx + x]);
      }
}

void benchmark(void) {
  int sweeps = extent(60, 19), ny = extent(1000, 101), nx = extent(1000, 77);
  double *source = randomDoubles(ny * nx), *phi = randomDoubles(ny * nx);
  startTimer();
  relax(sweeps, ny, nx, 1.5, source, phi);
  stopTimer();
  countOperations(7.0 * sweeps * ny * nx, 8);
}
