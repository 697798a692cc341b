// A thread for each body.

#include "../support/by-hand.cuh"

__global__ void body(int n, const float *x, const float *y, const float *z,
                     const float *mass, float *out) {
  int i = GLOBAL_ID(x);
  if (i >= n)
    return;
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

extern "C" void attract(int n, const float *x, const float *y, const float *z,
                        const float *mass, float *out) {
  OnDevice<float> xs(x, n), ys(y, n), zs(z, n), masses(mass, n);
  OnDevice<float> result(nullptr, 3 * n);
  launch(body, blocks(n, 256), 256, n, xs, ys, zs, masses, result);
  result.copyTo(out);
}
