// The product of two matrices of doubles.

#include "../support/timing.h"

void multiply(int m, int n, int l, const double *a, const double *b, double *c);

#ifndef BY_HAND
void multiply(int m, int n, int l, const double *a, const double *b,
              double *c) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < l; k++)
        sum += a[i * l + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}
#endif

void benchmark(void) {
  int m = extent(4096, 131), n = extent(4096, 260), l = extent(4096, 77);
  double *a = randomDoubles(m * l), *b = randomDoubles(l * n);
  double *c = randomDoubles(m * n);
  MEASURE(multiply(m, n, l, a, b, c), 0);
}
