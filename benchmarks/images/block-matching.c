// Stereo disparity: the shift with the least absolute difference in a window.

#include "harness.h"

#include <stdlib.h>

void match(int height, int width, int shifts, int window, const uint8_t *left,
           const uint8_t *right, uint8_t *disparity) {
  for (int y = 0; y + window <= height; y++)
    for (int x = shifts; x + window <= width; x++) {
      int least = 1 << 30, bestShift = 0;
      for (int shift = 0; shift < shifts; shift++) {
        int difference = 0;
        for (int dy = 0; dy < window; dy++)
          for (int dx = 0; dx < window; dx++)
            difference += abs(left[(y + dy) * width + x + dx] -
                              right[(y + dy) * width + x + dx - shift]);
        if (difference < least) {
          least = difference;
          bestShift = shift;
        }
      }
      disparity[y * width + x] = bestShift;
    }
}

void benchmark(void) {
  int height = extent(480, 37), width = extent(640, 113);
  int shifts = extent(32, 11), window = extent(7, 5);
  uint8_t *left = randomBytes(height * width),
          *right = randomBytes(height * width);
  uint8_t *disparity = randomBytes(height * width);
  startTimer();
  match(height, width, shifts, window, left, right, disparity);
  stopTimer();
  countOperations(3.0 * height * width * shifts * window * window, 2);
}
