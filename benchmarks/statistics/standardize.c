// Each column of a table, scaled to mean zero and variance one.

#include "harness.h"

#include <math.h>

void standardize(int rows, int columns, double *table) {
  for (int j = 0; j < columns; j++) {
    double mean = 0, variance = 0;
    for (int i = 0; i < rows; i++)
      mean += table[i * columns + j];
    mean /= rows;
    for (int i = 0; i < rows; i++) {
      double d = table[i * columns + j] - mean;
      variance += d * d;
    }
    double scale = 1 / sqrt(variance / rows);
    for (int i = 0; i < rows; i++)
      table[i * columns + j] = (table[i * columns + j] - mean) * scale;
  }
}

void benchmark(void) {
  int rows = extent(10000, 211), columns = extent(1000, 67);
  double *table = randomDoubles(rows * columns);
  startTimer();
  standardize(rows, columns, table);
  stopTimer();
  countOperations(5.0 * rows * columns, 8);
}
