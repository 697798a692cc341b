// A layer's normalisation, whose caller passes one array as input and output.

#include "harness.h"

#include <math.h>

__attribute__((noinline)) void normalize(int rows, int n, const float *gain,
                                         const float *in, float *out) {
#pragma omp parallel for
  for (int i = 0; i < rows; i++) {
    float squares = 0;
    for (int j = 0; j < n; j++)
      squares += in[i * n + j] * in[i * n + j];
    float size = sqrtf(squares / n + 1e-5F);
    for (int j = 0; j < n; j++)
      out[i * n + j] = gain[j] * in[i * n + j] / size;
  }
}

void benchmark(void) {
  int rows = extent(4000, 47), n = extent(768, 173);
  float *gain = randomFloats(n), *values = randomFloats(rows * n);
  startTimer();
  normalize(rows, n, gain, values, values);
  stopTimer();
  countOperations((2.0 + SlowOperation) * rows * n, 4);
}
