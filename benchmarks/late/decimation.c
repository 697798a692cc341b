// A fixed-point filter that halves the rate of 16-bit audio.

#include "harness.h"

void decimate(int length, int taps, const int16_t *weight, const int16_t *in,
              int16_t *out) {
  for (int n = 0; 2 * n + taps <= length; n++) {
    int64_t sum = 1 << 17;
    for (int k = 0; k < taps; k++)
      sum += (int64_t)weight[k] * in[2 * n + k];
    sum >>= 18;
    out[n] = (int16_t)(sum > INT16_MAX   ? INT16_MAX
                       : sum < INT16_MIN ? INT16_MIN
                                         : sum);
  }
}

void benchmark(void) {
  int length = extent(6000000, 5003), taps = extent(47, 11);
  void *weight = randomBytes(2 * taps), *in = randomBytes(2 * length),
       *out = randomBytes(length);
  startTimer();
  decimate(length, taps, weight, in, out);
  stopTimer();
  countOperations(1.0 * length * taps, 8);
}
