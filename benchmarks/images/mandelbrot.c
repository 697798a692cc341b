// Escape times of the Mandelbrot set.

#include "harness.h"

void draw(int height, int width, int limit, int *steps) {
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++) {
      double cr = 3.0 * x / width - 2, ci = 2.0 * y / height - 1;
      double zr = 0, zi = 0;
      int n = 0;
      while (n < limit && zr * zr + zi * zi < 4) {
        double next = zr * zr - zi * zi + cr;
        zi = 2 * zr * zi + ci;
        zr = next;
        n++;
      }
      steps[y * width + x] = n;
    }
}

void benchmark(void) {
  int height = extent(800, 43), width = extent(1200, 71),
      limit = extent(300, 50);
  int *steps = randomInts(height * width, 1);
  startTimer();
  draw(height, width, limit, steps);
  stopTimer();
  double iterations = 0;
  for (int i = 0; i < height * width; i++)
    iterations += steps[i];
  countOperations(7 * iterations, 8);
}
