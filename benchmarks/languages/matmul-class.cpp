// algebra/matmul.c, on a class over `std::vector`.

#include "grids.h"

[[gnu::noinline]] void multiply(const Matrix &a, const Matrix &b, Matrix &c) {
  for (size_t i = 0; i < c.rows(); ++i)
    for (size_t j = 0; j < c.columns(); ++j)
      for (size_t k = 0; k < a.columns(); ++k)
        c(i, j) += a(i, k) * b(k, j);
}

void benchmark() {
  int m = extent(1000, 101), n = extent(1000, 67), p = extent(1000, 211);
  Matrix a(m, p, randomDoubles(m * p)), b(p, n, randomDoubles(p * n));
  double *result = randomDoubles(m * n);
  Matrix c(m, n, result);
  startTimer();
  multiply(a, b, c);
  stopTimer();
  c.copyTo(result);
}
