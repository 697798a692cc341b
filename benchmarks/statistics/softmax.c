// The softmax of each row.

#include "harness.h"

#include <math.h>

void softmax(int rows, int columns, const float *in, float *out) {
  for (int i = 0; i < rows; i++) {
    const float *x = in + i * columns;
    float *y = out + i * columns;
    float top = x[0], total = 0;
    for (int j = 1; j < columns; j++)
      top = x[j] > top ? x[j] : top;
    for (int j = 0; j < columns; j++) {
      y[j] = expf(x[j] - top);
      total += y[j];
    }
    for (int j = 0; j < columns; j++)
      y[j] /= total;
  }
}

void benchmark(void) {
  int rows = extent(8000, 71), columns = extent(1000, 93);
  float *in = randomFloats(rows * columns), *out = randomFloats(rows * columns);
  startTimer();
  softmax(rows, columns, in, out);
  stopTimer();
  countOperations((3.0 + 2 * SlowOperation) * rows * columns, 4);
}
