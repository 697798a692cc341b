// A sparse matrix in compressed rows, times a vector.

#include "harness.h"

void multiply(int rows, const int *rowStart, const int *column,
              const double *value, const double *x, double *y) {
  for (int i = 0; i < rows; i++) {
    double sum = 0;
    for (int k = rowStart[i]; k < rowStart[i + 1]; k++)
      sum += value[k] * x[column[k]];
    y[i] = sum;
  }
}

void benchmark(void) {
  int rows = extent(1000000, 1009);
  int *rowStart = randomInts(rows + 1, 50);
  rowStart[0] = 0;
  for (int i = 0; i < rows; i++)
    rowStart[i + 1] += rowStart[i];
  int *column = randomInts(rowStart[rows], rows);
  double *value = randomDoubles(rowStart[rows]);
  double *x = randomDoubles(rows), *y = randomDoubles(rows);
  startTimer();
  multiply(rows, rowStart, column, value, x, y);
  stopTimer();
  countOperations(rowStart[rows], 8);
}
