// The stages of a time step, with calls that fill another field's ghost cells.

#include "harness.h"

__attribute__((noinline)) void fillGhosts(int n, double *field) {
  field[0] = field[n - 2];
  field[n - 1] = field[1];
}

void advance(int n, double dt, const double *force, double *speed,
             double *place, double *energy, double *tracer) {
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    speed[i] += dt * force[i];
  fillGhosts(n, tracer);
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    place[i] += dt * speed[i];
  fillGhosts(n / 2, tracer);
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    energy[i] = 0.5 * speed[i] * speed[i] - force[i] * place[i];
}

void benchmark(void) {
  int n = extent(8000000, 5003);
  double *force = randomDoubles(n), *speed = randomDoubles(n);
  double *place = randomDoubles(n), *energy = randomDoubles(n);
  double *tracer = randomDoubles(n);
  startTimer();
  advance(n, 0.01, force, speed, place, energy, tracer);
  stopTimer();
  countOperations(5.0 * n, 8);
}
