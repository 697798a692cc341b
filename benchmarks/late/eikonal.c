// One fast sweep towards the travel times from some sources.

#include "harness.h"

#include <math.h>

void sweep(int ny, int nx, const double *slowness, double *time) {
  for (int y = 1; y < ny - 1; y++)
    for (int x = 1; x < nx - 1; x++) {
      double a = fmin(time[y * nx + x - 1], time[y * nx + x + 1]);
      double b = fmin(time[(y - 1) * nx + x], time[(y + 1) * nx + x]);
      double h = slowness[y * nx + x], arrival;
      if (fabs(a - b) >= h)
        arrival = fmin(a, b) + h;
      else
        arrival = (a + b + sqrt(2 * h * h - (a - b) * (a - b))) / 2;
      time[y * nx + x] = fmin(time[y * nx + x], arrival);
    }
}

void benchmark(void) {
  int ny = extent(2000, 71), nx = extent(2500, 211);
  double *slowness = randomDoubles(ny * nx), *time = randomDoubles(ny * nx);
  for (int i = 0; i < ny * nx; i++)
    time[i] *= 1e4;
  startTimer();
  sweep(ny, nx, slowness, time);
  stopTimer();
  countOperations((13.0 + SlowOperation) * ny * nx, 8);
}
