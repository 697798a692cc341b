// Limited fluxes from the cells upwind of each face, which the flow chooses.

#include "harness.h"

#include <math.h>

void advect(int rows, int n, const double *speed, const double *volume,
            const double *u, double *flux) {
#pragma omp parallel for
  for (int k = 0; k < rows; k++)
    for (int j = 2; j < n; j++) {
      double flow = speed[k * n + j] - 0.5;
      int far, donor, next;
      if (flow > 0) {
        far = j - 2, donor = j - 1, next = j;
      } else {
        far = j + 1 < n ? j + 1 : n - 1, donor = j, next = j - 1;
      }
      double share = fabs(flow) / (1 + volume[k * n + donor]);
      double behind = u[k * n + donor] - u[k * n + far];
      double ahead = u[k * n + next] - u[k * n + donor];
      double slope = 0;
      if (behind * ahead > 0)
        slope = 2 * behind * ahead / (behind + ahead);
      flux[k * n + j] = flow * (u[k * n + donor] + 0.5 * (1 - share) * slope);
    }
}

void benchmark(void) {
  int rows = extent(1000, 47), n = extent(1000, 173);
  double *speed = randomDoubles(rows * n), *volume = randomDoubles(rows * n);
  double *u = randomDoubles(rows * n), *flux = randomDoubles(rows * n);
  startTimer();
  advect(rows, n, speed, volume, u, flux);
  stopTimer();
  countOperations((12.0 + 2 * SlowOperation) * rows * n, 8);
}
