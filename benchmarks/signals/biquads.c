// A recursive filter on each of many channels.

#include "harness.h"

void filter(int channels, int length, const float *in, float *out) {
  for (int c = 0; c < channels; c++) {
    float z1 = 0, z2 = 0;
    for (int t = 0; t < length; t++) {
      float x = in[c * length + t];
      float y = 0.2F * x + z1;
      z1 = 0.4F * x + 0.37F * y + z2;
      z2 = 0.2F * x - 0.19F * y;
      out[c * length + t] = y;
    }
  }
}

void benchmark(void) {
  int channels = extent(256, 37), length = extent(48000, 203);
  float *in = randomFloats(channels * length);
  float *out = randomFloats(channels * length);
  startTimer();
  filter(channels, length, in, out);
  stopTimer();
  countOperations(6.0 * channels * length, 4);
}
