// A matrix product whose two outer loops are shared as one.

#include "harness.h"

void multiply(int n, int m, int depth, const double *a, const double *b,
              double *c) {
#pragma omp parallel for collapse(2)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      double sum = 0;
      for (int k = 0; k < depth; k++)
        sum += a[i * depth + k] * b[k * m + j];
      c[i * m + j] = sum;
    }
}

void benchmark(void) {
  int n = extent(701, 67), m = extent(650, 83), depth = extent(600, 59);
  double *a = randomDoubles(n * depth), *b = randomDoubles(depth * m),
         *c = randomDoubles(n * m);
  startTimer();
  multiply(n, m, depth, a, b, c);
  stopTimer();
  countOperations((double)n * m * depth, 8);
}
