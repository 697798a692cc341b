// Steps of explicit diffusion on a plate, between two fields that swap places.

#include "../support/timing.h"

void diffuse(int steps, int ny, int nx, float rate, float *u, float *next);

#ifndef BY_HAND
void diffuse(int steps, int ny, int nx, float rate, float *u, float *next) {
  for (int t = 0; t < steps; t++) {
    for (int y = 1; y < ny - 1; y++)
      for (int x = 1; x < nx - 1; x++)
        next[y * nx + x] =
            u[y * nx + x] +
            rate * (u[(y - 1) * nx + x] + u[(y + 1) * nx + x] +
                    u[y * nx + x - 1] + u[y * nx + x + 1] - 4 * u[y * nx + x]);
    float *old = u;
    u = next;
    next = old;
  }
}
#endif

void benchmark(void) {
  int steps = extent(100, 7), ny = extent(8192, 303), nx = extent(8192, 331);
  float *u = randomFloats(ny * nx), *next = randomFloats(ny * nx);
  MEASURE_ONCE(diffuse(steps, ny, nx, 0.2F, u, next),
               2 * sizeof(float) * ny * nx * steps);
}
