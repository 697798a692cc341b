// A square filter whose size is known only at run time.

#include "harness.h"

void convolve(int height, int width, int taps, const float *filter,
              const float *in, float *out) {
  for (int y = 0; y <= height - taps; y++)
    for (int x = 0; x <= width - taps; x++) {
      float sum = 0;
      for (int dy = 0; dy < taps; dy++)
        for (int dx = 0; dx < taps; dx++)
          sum += filter[dy * taps + dx] * in[(y + dy) * width + x + dx];
      out[y * width + x] = sum;
    }
}

void benchmark(void) {
  int height = extent(2160, 71), width = extent(3840, 109), taps = extent(7, 5);
  float *filter = randomFloats(taps * taps), *in = randomFloats(height * width);
  float *out = randomFloats(height * width);
  startTimer();
  convolve(height, width, taps, filter, in, out);
  stopTimer();
  countOperations(1.0 * height * width * taps * taps, 4);
}
