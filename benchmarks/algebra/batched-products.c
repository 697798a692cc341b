// Many products of four-by-four matrices.

#include "harness.h"

typedef struct {
  float at[4][4];
} Matrix;

void multiply(int count, const Matrix *a, const Matrix *b, Matrix *c) {
  for (int m = 0; m < count; m++)
    for (int i = 0; i < 4; i++)
      for (int j = 0; j < 4; j++) {
        float sum = 0;
        for (int k = 0; k < 4; k++)
          sum += a[m].at[i][k] * b[m].at[k][j];
        c[m].at[i][j] = sum;
      }
}

void benchmark(void) {
  int count = extent(1000000, 1013);
  void *a = randomFloats(16 * count), *b = randomFloats(16 * count);
  void *c = randomFloats(16 * count);
  startTimer();
  multiply(count, a, b, c);
  stopTimer();
  countOperations(64.0 * count, 4);
}
