// Fourth-order acoustic waves from a point source, rotating three pointers.

#include "harness.h"

void propagate(int steps, int nz, int nx, const float *velocity,
               const float *wavelet, float *past, float *now, float *next) {
  for (int t = 0; t < steps; t++) {
    for (int z = 2; z < nz - 2; z++)
      for (int x = 2; x < nx - 2; x++) {
        int i = z * nx + x;
        float near = now[i - 1] + now[i + 1] + now[i - nx] + now[i + nx];
        float far = now[i - 2] + now[i + 2] + now[i - 2 * nx] + now[i + 2 * nx];
        next[i] = 2 * now[i] - past[i] +
                  0.01F * velocity[i] * (16 * near - far - 60 * now[i]);
      }
    next[2 * nx + 2] += wavelet[t];
    float *oldest = past;
    past = now;
    now = next;
    next = oldest;
  }
}

void benchmark(void) {
  int steps = extent(100, 11), nz = extent(1500, 83), nx = extent(2001, 131);
  float *velocity = randomFloats(nz * nx), *wavelet = randomFloats(steps);
  float *past = randomFloats(nz * nx), *now = randomFloats(nz * nx),
        *next = randomFloats(nz * nx);
  startTimer();
  propagate(steps, nz, nx, velocity, wavelet, past, now, next);
  stopTimer();
  countOperations(11.0 * steps * nz * nx, 4);
}
