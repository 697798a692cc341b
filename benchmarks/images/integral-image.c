// A summed-area table.

#include "harness.h"

void integrate(int height, int width, const float *in, float *sum) {
  for (int y = 0; y < height; y++) {
    sum[y * width] = in[y * width];
    for (int x = 1; x < width; x++)
      sum[y * width + x] = sum[y * width + x - 1] + in[y * width + x];
  }
  for (int x = 0; x < width; x++)
    for (int y = 1; y < height; y++)
      sum[y * width + x] += sum[(y - 1) * width + x];
}

void benchmark(void) {
  int height = extent(3000, 83), width = extent(4000, 101);
  float *in = randomFloats(height * width), *sum = randomFloats(height * width);
  startTimer();
  integrate(height, width, in, sum);
  stopTimer();
  countOperations(2.0 * height * width, 4);
}
