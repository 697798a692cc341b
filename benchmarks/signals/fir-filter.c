// A filter with a finite response.

#include "harness.h"

void filter(long length, int taps, const float *weight, const float *in,
            float *out) {
  for (long t = 0; t + taps <= length; t++) {
    float sum = 0;
    for (int k = 0; k < taps; k++)
      sum += weight[k] * in[t + k];
    out[t] = sum;
  }
}

void benchmark(void) {
  int length = extent(2000000, 3001), taps = extent(101, 13);
  float *weight = randomFloats(taps), *in = randomFloats(length);
  float *out = randomFloats(length);
  startTimer();
  filter(length, taps, weight, in, out);
  stopTimer();
  countOperations(1.0 * length * taps, 4);
}
