// The autocorrelation of a series at each lag.

#include "harness.h"

void correlate(int length, int lags, const double *x, double *r) {
  for (int lag = 0; lag < lags; lag++) {
    double sum = 0;
    for (int t = lag; t < length; t++)
      sum += x[t] * x[t - lag];
    r[lag] = sum / (length - lag);
  }
}

void benchmark(void) {
  int length = extent(200000, 1511), lags = extent(1000, 93);
  double *x = randomDoubles(length), *r = randomDoubles(lags);
  startTimer();
  correlate(length, lags, x, r);
  stopTimer();
  countOperations(1.0 * length * lags, 8);
}
