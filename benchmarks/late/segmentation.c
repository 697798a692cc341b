// The best way to cut a series into a given number of constant pieces.

#include "harness.h"

void segment(int pieces, int n, const double *sum, const double *squares,
             double *error, int *cut) {
  for (int p = 1; p < pieces; p++)
    for (int end = p + 1; end < n; end++) {
      double least = 1e300;
      int where = p;
      for (int start = p; start < end; start++) {
        double total = sum[end] - sum[start];
        double own =
            squares[end] - squares[start] - total * total / (end - start);
        if (error[(p - 1) * n + start] + own < least) {
          least = error[(p - 1) * n + start] + own;
          where = start;
        }
      }
      error[p * n + end] = least;
      cut[p * n + end] = where;
    }
}

void benchmark(void) {
  int pieces = extent(12, 5), n = extent(4000, 211);
  double *sum = randomDoubles(n), *squares = randomDoubles(n),
         *error = randomDoubles(pieces * n);
  int *cut = randomInts(pieces * n, 1);
  startTimer();
  segment(pieces, n, sum, squares, error, cut);
  stopTimer();
  countOperations((10.0 + SlowOperation) * pieces * n * n / 2, 8);
}
