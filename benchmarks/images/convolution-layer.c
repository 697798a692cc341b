// A layer of a convolutional network, with its bias and activation.

#include "harness.h"

void convolve(int outputs, int inputs, int size, const float *in,
              const float *weight, const float *bias, float *out) {
  int padded = size + 2;
  for (int o = 0; o < outputs; o++)
    for (int y = 0; y < size; y++)
      for (int x = 0; x < size; x++) {
        float sum = bias[o];
        for (int c = 0; c < inputs; c++)
          for (int dy = 0; dy < 3; dy++)
            for (int dx = 0; dx < 3; dx++)
              sum += weight[((o * inputs + c) * 3 + dy) * 3 + dx] *
                     in[(c * padded + y + dy) * padded + x + dx];
        out[(o * size + y) * size + x] = sum > 0 ? sum : 0;
      }
}

void benchmark(void) {
  int outputs = extent(128, 11), inputs = extent(64, 7), size = extent(56, 21);
  float *in = randomFloats(inputs * (size + 2) * (size + 2));
  float *weight = randomFloats(outputs * inputs * 9);
  float *bias = randomFloats(outputs),
        *out = randomFloats(outputs * size * size);
  startTimer();
  convolve(outputs, inputs, size, in, weight, bias, out);
  stopTimer();
  countOperations(9.0 * outputs * inputs * size * size, 4);
}
