// Forces of stiff springs, added to the nodes at their ends. The sums keep the
// loop from being shared, so it has no directive.

#include "harness.h"

#include <math.h>

void addForces(int springs, const int *from, const int *to, const double *rest,
               const double *x, const double *y, double *fx, double *fy) {
  for (int s = 0; s < springs; s++) {
    int a = from[s], b = to[s];
    double dx = x[b] - x[a], dy = y[b] - y[a];
    double length = sqrt(dx * dx + dy * dy + 1e-6);
    double strain = length / (rest[s] + 0.1) - 1;
    double pull =
        strain > 0 ? strain / sqrt(1 + strain) : 2 * strain / (2 + strain);
    fx[a] += pull * dx / length;
    fy[a] += pull * dy / length;
    fx[b] -= pull * dx / length;
    fy[b] -= pull * dy / length;
  }
}

void benchmark(void) {
  int nodes = extent(20000, 211), springs = extent(3000000, 3001);
  int *from = randomInts(springs, nodes), *to = randomInts(springs, nodes);
  double *rest = randomDoubles(springs), *x = randomDoubles(nodes),
         *y = randomDoubles(nodes);
  double *fx = randomDoubles(nodes), *fy = randomDoubles(nodes);
  startTimer();
  addForces(springs, from, to, rest, x, y, fx, fy);
  stopTimer();
  countOperations((14.0 + 6 * SlowOperation) * springs, 8);
}
