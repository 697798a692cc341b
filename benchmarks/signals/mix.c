// Three passes over long arrays, which memory alone limits.

#include "harness.h"

void mix(int n, const float *left, const float *right, float *mid,
         float *side) {
  for (int i = 0; i < n; i++)
    mid[i] = 0.9F * mid[i] + left[i] + right[i];
  for (int i = 0; i < n; i++)
    side[i] = 0.9F * side[i] + left[i] - right[i];
  for (int i = 0; i < n; i++)
    mid[i] -= 0.1F * side[i];
}

void benchmark(void) {
  int n = extent(1 << 24, 1 << 14);
  float *left = randomFloats(n), *right = randomFloats(n);
  float *mid = randomFloats(n), *side = randomFloats(n);
  startTimer();
  mix(n, left, right, mid, side);
  stopTimer();
  countOperations(5.0 * n, 4);
}
