// One step of the Adam optimiser, a pass for each formula.

#include "harness.h"

#include <math.h>

void update(int n, float rate, const float *gradient, float *mean,
            float *variance, float *weight) {
  for (int i = 0; i < n; i++)
    mean[i] = 0.9F * mean[i] + 0.1F * gradient[i];
  for (int i = 0; i < n; i++)
    variance[i] = 0.999F * variance[i] + 0.001F * gradient[i] * gradient[i];
  for (int i = 0; i < n; i++)
    weight[i] -= rate * mean[i] / (sqrtf(variance[i]) + 1e-8F);
}

void benchmark(void) {
  int n = extent(12000000, 10007);
  float *gradient = randomFloats(n), *mean = randomFloats(n);
  float *variance = randomFloats(n), *weight = randomFloats(n);
  startTimer();
  update(n, 0.001F, gradient, mean, variance, weight);
  stopTimer();
  countOperations((8.0 + 2 * SlowOperation) * n, 4);
}
