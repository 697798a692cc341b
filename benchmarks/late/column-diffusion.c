// Implicit vertical diffusion: a tridiagonal solve in each column of air.

#include "harness.h"

void diffuse(int levels, int ny, int nx, const double mixing[levels][ny][nx],
             double field[levels][ny][nx], double *ratio) {
  for (int y = 0; y < ny; y++)
    for (int x = 0; x < nx; x++) {
      ratio[0] = 0;
      for (int z = 1; z < levels; z++) {
        double k = mixing[z][y][x];
        double pivot = 1 + 2 * k - k * ratio[z - 1];
        ratio[z] = k / pivot;
        field[z][y][x] = (field[z][y][x] + k * field[z - 1][y][x]) / pivot;
      }
      for (int z = levels - 2; z >= 0; z--)
        field[z][y][x] += ratio[z] * field[z + 1][y][x];
    }
}

void benchmark(void) {
  int levels = extent(72, 17), ny = extent(180, 19), nx = extent(360, 37);
  void *mixing = randomDoubles(levels * ny * nx),
       *field = randomDoubles(levels * ny * nx);
  double *ratio = randomDoubles(levels);
  startTimer();
  diffuse(levels, ny, nx, mixing, field, ratio);
  stopTimer();
  countOperations((5.0 + 2 * SlowOperation) * levels * ny * nx, 8);
}
