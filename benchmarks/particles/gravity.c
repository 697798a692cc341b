// Direct gravitational forces and a time step, on an array of records.

#include "harness.h"

#include <math.h>

struct Body {
  double x, y, z, vx, vy, vz, mass;
};

void advance(int steps, int n, double dt, struct Body *body) {
  for (int step = 0; step < steps; step++) {
    for (int i = 0; i < n; i++) {
      double ax = 0, ay = 0, az = 0;
      for (int j = 0; j < n; j++) {
        double dx = body[j].x - body[i].x;
        double dy = body[j].y - body[i].y;
        double dz = body[j].z - body[i].z;
        double r2 = dx * dx + dy * dy + dz * dz + 1e-4;
        double pull = body[j].mass / (r2 * sqrt(r2));
        ax += pull * dx;
        ay += pull * dy;
        az += pull * dz;
      }
      body[i].vx += dt * ax;
      body[i].vy += dt * ay;
      body[i].vz += dt * az;
    }
    for (int i = 0; i < n; i++) {
      body[i].x += dt * body[i].vx;
      body[i].y += dt * body[i].vy;
      body[i].z += dt * body[i].vz;
    }
  }
}

void benchmark(void) {
  int steps = extent(4, 3), n = extent(4000, 211);
  struct Body *body = (struct Body *)randomDoubles(7 * n);
  startTimer();
  advance(steps, n, 1e-4, body);
  stopTimer();
  countOperations((10.0 + 2 * SlowOperation) * steps * n * n, 8);
}
