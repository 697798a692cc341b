// The product of two matrices of floats.

#include "../support/timing.h"

void multiply(int m, int n, int l, const float *a, const float *b, float *c);

#ifndef BY_HAND
void multiply(int m, int n, int l, const float *a, const float *b, float *c) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int k = 0; k < l; k++)
        sum += a[i * l + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}
#endif

void benchmark(void) {
  int m = extent(4096, 131), n = extent(4096, 260), l = extent(4096, 77);
  float *a = randomFloats(m * l), *b = randomFloats(l * n);
  float *c = randomFloats(m * n);
  MEASURE(multiply(m, n, l, a, b, c), 0);
}
