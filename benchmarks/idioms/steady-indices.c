// Smoothing on a mesh whose table of neighbours stays the same from step to
// step.

#include "harness.h"

#include <stdio.h>

enum { Neighbours = 6 };

void smooth(int steps, int n, const int *neighbour, double *u, double *next) {
  for (int step = 0; step < steps; step++) {
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
      double sum = 0;
      for (int k = 0; k < Neighbours; k++)
        sum += u[neighbour[i * Neighbours + k]];
      next[i] = sum / Neighbours;
    }
    if (next[0] > 1)
      printf("step %d overshoots\n", step);
#pragma omp parallel for
    for (int i = 0; i < n; i++)
      u[i] = 0.5 * (u[i] + next[i]);
  }
}

void benchmark(void) {
  int steps = extent(20, 5), n = extent(400000, 5003);
  int *neighbour = randomInts(n * Neighbours, 200);
  for (int k = 0; k < n * Neighbours; k++)
    neighbour[k] = (k / Neighbours + neighbour[k]) % n;
  double *u = randomDoubles(n), *next = randomDoubles(n);
  startTimer();
  smooth(steps, n, neighbour, u, next);
  stopTimer();
  countOperations((Neighbours + 2.0 + SlowOperation) * steps * n, 8);
}
