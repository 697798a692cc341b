// The game of life on a torus of bytes.

#include "harness.h"

void live(int generations, int height, int width, uint8_t *board,
          uint8_t *next) {
  for (int g = 0; g < generations; g++) {
    for (int y = 0; y < height; y++)
      for (int x = 0; x < width; x++) {
        int around = -board[y * width + x];
        for (int dy = -1; dy <= 1; dy++)
          for (int dx = -1; dx <= 1; dx++)
            around += board[(y + dy + height) % height * width +
                            (x + dx + width) % width];
        next[y * width + x] =
            around == 3 || (around == 2 && board[y * width + x]);
      }
    for (int cell = 0; cell < height * width; cell++)
      board[cell] = next[cell];
  }
}

void benchmark(void) {
  int generations = extent(20, 5), height = extent(1000, 47),
      width = extent(1024, 131);
  uint8_t *board = randomBytes(height * width),
          *next = randomBytes(height * width);
  for (int cell = 0; cell < height * width; cell++)
    board[cell] &= 1;
  startTimer();
  live(generations, height, width, board, next);
  stopTimer();
  countOperations(12.0 * generations * height * width, 1);
}
