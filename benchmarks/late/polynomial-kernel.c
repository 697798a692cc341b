// The Gram matrix of a cubic kernel, as support vector machines use it.

#include "harness.h"

void gram(int n, int d, float gamma, const float *x, float *k) {
  for (int i = 0; i < n; i++)
    for (int j = i; j < n; j++) {
      float dot = 0;
      for (int f = 0; f < d; f++)
        dot += x[i * d + f] * x[j * d + f];
      float base = gamma * dot + 1;
      k[i * n + j] = base * base * base;
    }
}

void benchmark(void) {
  int n = extent(2048, 128), d = extent(256, 32);
  float *x = randomFloats(n * d), *k = randomFloats(n * n);
  startTimer();
  gram(n, d, 0.01F, x, k);
  stopTimer();
  countOperations(0.5 * n * n * d, 4);
}
