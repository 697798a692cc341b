// The acoustic wave equation in three dimensions, swapping two pointers.

#include "harness.h"

void propagate(int steps, int nz, int ny, int nx, const float *speed,
               float *now, float *before) {
  for (int t = 0; t < steps; t++) {
    for (int z = 1; z < nz - 1; z++)
      for (int y = 1; y < ny - 1; y++)
        for (int x = 1; x < nx - 1; x++) {
          int at = (z * ny + y) * nx + x;
          float laplacian = now[at - 1] + now[at + 1] + now[at - nx] +
                            now[at + nx] + now[at - nx * ny] +
                            now[at + nx * ny] - 6 * now[at];
          before[at] = 2 * now[at] - before[at] + 0.25F * speed[at] * laplacian;
        }
    float *swap = now;
    now = before;
    before = swap;
  }
}

void benchmark(void) {
  int steps = extent(50, 5), nz = extent(160, 19);
  int ny = extent(180, 35), nx = extent(200, 41);
  float *speed = randomFloats(nz * ny * nx), *now = randomFloats(nz * ny * nx);
  float *before = randomFloats(nz * ny * nx);
  startTimer();
  propagate(steps, nz, ny, nx, speed, now, before);
  stopTimer();
  countOperations(9.0 * steps * nz * ny * nx, 4);
}
