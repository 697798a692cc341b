// A scalar Kalman filter over each of many series.

#include "harness.h"

void track(int series, int length, double drift, double noise,
           const double *measured, double *estimate) {
  for (int s = 0; s < series; s++) {
    double state = measured[s * length], variance = 1 + state;
    for (int t = 0; t < length; t++) {
      variance += drift;
      double gain = variance / (variance + noise);
      state += gain * (measured[s * length + t] - state);
      variance *= 1 - gain;
      estimate[s * length + t] = state;
    }
  }
}

void benchmark(void) {
  int series = extent(1000, 43), length = extent(5000, 151);
  double *measured = randomDoubles(series * length),
         *estimate = randomDoubles(series * length);
  startTimer();
  track(series, length, 0.01, 0.5, measured, estimate);
  stopTimer();
  countOperations((6.0 + SlowOperation) * series * length, 8);
}
