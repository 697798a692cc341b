// algebra/matmul.c, on vectors of vectors.

#include "grids.h"

[[gnu::noinline]] void multiply(const Rows &a, const Rows &b, Rows &c) {
  for (size_t i = 0; i < a.size(); ++i)
    for (size_t j = 0; j < b[0].size(); ++j)
      for (size_t k = 0; k < b.size(); ++k)
        c[i][j] += a[i][k] * b[k][j];
}

void benchmark() {
  int m = extent(1000, 101), n = extent(1000, 67), p = extent(1000, 211);
  Rows a = makeRows(m, p, randomDoubles(m * p));
  Rows b = makeRows(p, n, randomDoubles(p * n));
  double *result = randomDoubles(m * n);
  Rows c = makeRows(m, n, result);
  startTimer();
  multiply(a, b, c);
  stopTimer();
  copyRows(c, result);
}
