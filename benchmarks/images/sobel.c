// Sobel's edge detector on an 8-bit image.

#include "harness.h"

#include <math.h>

void findEdges(int height, int width, const uint8_t *in, uint8_t *out) {
  for (int y = 1; y < height - 1; y++)
    for (int x = 1; x < width - 1; x++) {
      const uint8_t *p = &in[y * width + x];
      int gx = p[1 - width] + 2 * p[1] + p[1 + width] - p[-1 - width] -
               2 * p[-1] - p[-1 + width];
      int gy = p[width - 1] + 2 * p[width] + p[width + 1] - p[-width - 1] -
               2 * p[-width] - p[-width + 1];
      int strength = (int)sqrtf(gx * gx + gy * gy);
      out[y * width + x] = strength > 255 ? 255 : strength;
    }
}

void benchmark(void) {
  int height = extent(12000, 101), width = extent(14000, 271);
  uint8_t *in = randomBytes(height * width), *out = randomBytes(height * width);
  startTimer();
  findEdges(height, width, in, out);
  stopTimer();
  countOperations((18.0 + SlowOperation) * height * width, 4);
}
