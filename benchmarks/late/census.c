// Compares each pixel with its neighbours, a bit for each.

#include "harness.h"

void census(int height, int width, int radius, const uint8_t *image,
            uint32_t *code) {
  for (int y = radius; y < height - radius; y++)
    for (int x = radius; x < width - radius; x++) {
      uint32_t bits = 0;
      for (int dy = -radius; dy <= radius; dy++)
        for (int dx = -radius; dx <= radius; dx++)
          if (dy != 0 || dx != 0)
            bits = bits << 1 |
                   (image[(y + dy) * width + x + dx] < image[y * width + x]);
      code[y * width + x] = bits;
    }
}

void benchmark(void) {
  int height = extent(1080, 57), width = extent(1920, 131),
      radius = extent(2, 2);
  uint8_t *image = randomBytes(height * width);
  void *code = randomInts(height * width, 1);
  startTimer();
  census(height, width, radius, image, code);
  stopTimer();
  countOperations(3.0 * 24 * height * width, 4);
}
