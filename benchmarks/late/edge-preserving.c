// Perona and Malik's diffusion, clamped at the borders.

#include "harness.h"

static float flux(float difference) {
  return difference / (1 + 25 * difference * difference);
}

void smooth(int steps, int height, int width, float *image, float *change) {
  for (int t = 0; t < steps; t++) {
    for (int y = 0; y < height; y++)
      for (int x = 0; x < width; x++) {
        int up = y > 0 ? y - 1 : 0, down = y < height - 1 ? y + 1 : y;
        int left = x > 0 ? x - 1 : 0, right = x < width - 1 ? x + 1 : x;
        float here = image[y * width + x];
        change[y * width + x] = flux(image[up * width + x] - here) +
                                flux(image[down * width + x] - here) +
                                flux(image[y * width + left] - here) +
                                flux(image[y * width + right] - here);
      }
    for (int y = 0; y < height; y++)
      for (int x = 0; x < width; x++)
        image[y * width + x] += 0.2F * change[y * width + x];
  }
}

void benchmark(void) {
  int steps = extent(20, 5), height = extent(1024, 64),
      width = extent(1024, 128);
  float *image = randomFloats(height * width),
        *change = randomFloats(height * width);
  startTimer();
  smooth(steps, height, width, image, change);
  stopTimer();
  countOperations((16.0 + 4 * SlowOperation) * steps * height * width, 4);
}
