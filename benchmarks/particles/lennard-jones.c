// Pair forces within a cut-off, each pair visited once by Newton's third law.

#include "harness.h"

void addForces(int n, double sigma2, double cutoff2, const double *position,
               double *force) {
  for (int i = 0; i < n; i++)
    for (int j = i + 1; j < n; j++) {
      double dx = position[3 * i] - position[3 * j];
      double dy = position[3 * i + 1] - position[3 * j + 1];
      double dz = position[3 * i + 2] - position[3 * j + 2];
      double r2 = dx * dx + dy * dy + dz * dz;
      if (r2 < cutoff2) {
        double s2 = sigma2 / r2, s6 = s2 * s2 * s2;
        double f = 24 * s6 * (2 * s6 - 1) / r2;
        force[3 * i] += f * dx;
        force[3 * i + 1] += f * dy;
        force[3 * i + 2] += f * dz;
        force[3 * j] -= f * dx;
        force[3 * j + 1] -= f * dy;
        force[3 * j + 2] -= f * dz;
      }
    }
}

void benchmark(void) {
  int n = extent(12000, 307);
  double *position = randomDoubles(3 * n), *force = randomDoubles(3 * n);
  startTimer();
  addForces(n, 0.002, 0.02, position, force);
  stopTimer();
  countOperations(3.5 * n * n, 8);
}
