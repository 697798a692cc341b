// A separable binomial blur of interleaved 8-bit colour, clamped at the edges.

#include "harness.h"

static int clamp(int at, int size) {
  return at < 0 ? 0 : at >= size ? size - 1 : at;
}

void blur(int height, int width, uint8_t *image, uint8_t *across) {
  static const int weight[5] = {1, 4, 6, 4, 1};
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++)
      for (int c = 0; c < 3; c++) {
        int sum = 8;
        for (int d = -2; d <= 2; d++)
          sum +=
              weight[d + 2] * image[(y * width + clamp(x + d, width)) * 3 + c];
        across[(y * width + x) * 3 + c] = sum / 16;
      }
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++)
      for (int c = 0; c < 3; c++) {
        int sum = 8;
        for (int d = -2; d <= 2; d++)
          sum += weight[d + 2] *
                 across[(clamp(y + d, height) * width + x) * 3 + c];
        image[(y * width + x) * 3 + c] = sum / 16;
      }
}

void benchmark(void) {
  int height = extent(3000, 53), width = extent(4000, 137);
  uint8_t *image = randomBytes(height * width * 3);
  uint8_t *across = randomBytes(height * width * 3);
  startTimer();
  blur(height, width, image, across);
  stopTimer();
  countOperations(42.0 * height * width, 2);
}
