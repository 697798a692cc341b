// Burgers' equation on many lines, through scratch rows of slopes and fluxes.

#include "harness.h"

void advance(int lines, int n, double ratio, double *u, double *slope,
             double *flux) {
  for (int line = 0; line < lines; line++) {
    double *row = u + line * n;
    for (int i = 1; i < n - 1; i++) {
      double left = row[i] - row[i - 1], right = row[i + 1] - row[i];
      slope[i] = left * right > 0 ? 2 * left * right / (left + right) : 0;
    }
    for (int i = 1; i < n - 1; i++) {
      double face = row[i] + 0.5 * slope[i];
      flux[i] = 0.5 * face * face;
    }
    for (int i = 2; i < n - 1; i++)
      row[i] -= ratio * (flux[i] - flux[i - 1]);
  }
}

void benchmark(void) {
  int lines = extent(5000, 47), n = extent(2000, 173);
  double *u = randomDoubles(lines * n), *slope = randomDoubles(n),
         *flux = randomDoubles(n);
  startTimer();
  advance(lines, n, 0.1, u, slope, flux);
  stopTimer();
  countOperations((13.0 + SlowOperation) * lines * n, 8);
}
