// Independent charged particles in a magnetic trap, on an array of records.

#include "harness.h"

struct Particle {
  float x, y, vx, vy, charge;
};

void push(int steps, int n, float dt, float field, struct Particle *p) {
  for (int step = 0; step < steps; step++)
    for (int i = 0; i < n; i++) {
      float turn = p[i].charge * field;
      p[i].vx += dt * (turn * p[i].vy - p[i].x);
      p[i].vy -= dt * (turn * p[i].vx + p[i].y);
      p[i].x += dt * p[i].vx;
      p[i].y += dt * p[i].vy;
    }
}

void benchmark(void) {
  int steps = extent(200, 13), n = extent(500000, 1013);
  struct Particle *p = (struct Particle *)randomFloats(5 * n);
  startTimer();
  push(steps, n, 0.01F, 2, p);
  stopTimer();
  countOperations(6.0 * steps * n, 4);
}
