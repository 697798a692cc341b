// Saturation and condensation in each cell: one exponential amid arithmetic.

#include "harness.h"

#include <math.h>

void condense(int n, const double *heat, const double *pressure, double *vapour,
              double *cloud) {
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    double t = 250 + 50 * heat[i], p = 5e4 + 5e4 * pressure[i];
    double partial = 611.2 * exp(17.67 * (t - 273.15) / (t - 29.65));
    double saturated = 0.622 * partial / (p - partial);
    double excess =
        (0.02 * vapour[i] - saturated) / (1 + 1.35e7 * saturated / (t * t));
    double change = excess > -cloud[i] ? excess : -cloud[i];
    vapour[i] -= change / 0.02;
    cloud[i] += change - sqrt(cloud[i]) / (1 + p / t);
  }
}

void benchmark(void) {
  int n = extent(1000000, 5003);
  double *heat = randomDoubles(n), *pressure = randomDoubles(n);
  double *vapour = randomDoubles(n), *cloud = randomDoubles(n);
  startTimer();
  condense(n, heat, pressure, vapour, cloud);
  stopTimer();
  countOperations((15.0 + 9 * SlowOperation) * n, 8);
}
