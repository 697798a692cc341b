// The rank of each value, and how many pairs are out of order.

#include "harness.h"

void rank(int n, const float *value, int *place, int *inversions) {
  for (int i = 0; i < n; i++) {
    int below = 0;
    for (int j = 0; j < n; j++)
      below += value[j] < value[i];
    place[i] = below;
  }
  int total = 0;
  for (int i = 0; i < n; i++)
    for (int j = i + 1; j < n; j++)
      total += value[j] < value[i];
  *inversions = total;
}

void benchmark(void) {
  int n = extent(40000, 1511);
  float *value = randomFloats(n);
  int *place = randomInts(n, 1), *inversions = randomInts(1, 1);
  startTimer();
  rank(n, value, place, inversions);
  stopTimer();
  countOperations(3.0 * n * n, 4);
}
