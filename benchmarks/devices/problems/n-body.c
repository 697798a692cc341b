// The accelerations of bodies that all attract each other.

#include "../support/timing.h"

#include <math.h>

void attract(int n, const float *x, const float *y, const float *z,
             const float *mass, float *out);

#ifndef BY_HAND
void attract(int n, const float *x, const float *y, const float *z,
             const float *mass, float *out) {
  for (int i = 0; i < n; i++) {
    float ax = 0, ay = 0, az = 0;
    for (int j = 0; j < n; j++) {
      float dx = x[j] - x[i], dy = y[j] - y[i], dz = z[j] - z[i];
      float square = 0.01F;
      square += dx * dx;
      square += dy * dy;
      square += dz * dz;
      float pull = mass[j] / (square * sqrtf(square));
      ax += dx * pull;
      ay += dy * pull;
      az += dz * pull;
    }
    out[3 * i] = ax;
    out[3 * i + 1] = ay;
    out[3 * i + 2] = az;
  }
}
#endif

void benchmark(void) {
  int n = extent(65536, 701);
  float *x = randomFloats(n), *y = randomFloats(n), *z = randomFloats(n);
  float *mass = randomFloats(n), *out = randomFloats(3 * n);
  MEASURE(attract(n, x, y, z, mass, out), 0);
}
