// The normalised correlation of a patch with each place in an image.

#include "harness.h"

#include <math.h>

void correlate(int height, int width, int side, const float *image,
               const float *patch, float *score) {
  for (int y = 0; y + side <= height; y++)
    for (int x = 0; x + side <= width; x++) {
      float product = 0, energy = 1e-6F;
      for (int v = 0; v < side; v++)
        for (int u = 0; u < side; u++) {
          float pixel = image[(y + v) * width + x + u];
          product += pixel * patch[v * side + u];
          energy += pixel * pixel;
        }
      score[y * width + x] = product / sqrtf(energy);
    }
}

void benchmark(void) {
  int height = extent(600, 53), width = extent(800, 91), side = extent(21, 7);
  float *image = randomFloats(height * width),
        *patch = randomFloats(side * side);
  float *score = randomFloats(height * width);
  startTimer();
  correlate(height, width, side, image, patch, score);
  stopTimer();
  countOperations(2.0 * height * width * side * side, 4);
}
