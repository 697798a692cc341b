// A 3x3x3 convolution of a volume.

#include "../support/timing.h"

void convolve(int nz, int ny, int nx, const float *weights, const float *in,
              float *out);

#ifndef BY_HAND
void convolve(int nz, int ny, int nx, const float *weights, const float *in,
              float *out) {
  for (int z = 1; z < nz - 1; z++)
    for (int y = 1; y < ny - 1; y++)
      for (int x = 1; x < nx - 1; x++) {
        float sum = 0;
        for (int k = 0; k < 3; k++)
          for (int j = 0; j < 3; j++)
            for (int i = 0; i < 3; i++)
              sum += weights[k * 9 + j * 3 + i] *
                     in[((z + k - 1) * ny + y + j - 1) * nx + x + i - 1];
        out[(z * ny + y) * nx + x] = sum;
      }
}
#endif

void benchmark(void) {
  int nz = extent(256, 21), ny = extent(512, 35), nx = extent(512, 71);
  int cells = nz * ny * nx;
  float *weights = randomFloats(27);
  float *in = randomFloats(cells), *out = randomFloats(cells);
  MEASURE(convolve(nz, ny, nx, weights, in, out), 2 * sizeof(float) * cells);
}
