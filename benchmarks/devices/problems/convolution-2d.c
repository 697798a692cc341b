// A 3x3 convolution of an image.

#include "../support/timing.h"

void convolve(int ny, int nx, const float *weights, const float *in,
              float *out);

#ifndef BY_HAND
void convolve(int ny, int nx, const float *weights, const float *in,
              float *out) {
  for (int y = 1; y < ny - 1; y++)
    for (int x = 1; x < nx - 1; x++) {
      float sum = 0;
      for (int j = 0; j < 3; j++)
        for (int i = 0; i < 3; i++)
          sum += weights[j * 3 + i] * in[(y + j - 1) * nx + x + i - 1];
      out[y * nx + x] = sum;
    }
}
#endif

void benchmark(void) {
  int ny = extent(8192, 303), nx = extent(8192, 331);
  float *weights = randomFloats(9);
  float *in = randomFloats(ny * nx), *out = randomFloats(ny * nx);
  MEASURE(convolve(ny, nx, weights, in, out), 2 * sizeof(float) * ny * nx);
}
