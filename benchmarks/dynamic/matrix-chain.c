// The cheapest order for a chain of matrix products.

#include "harness.h"

void order(int n, const int *size, int *cost) {
  for (int length = 1; length < n; length++)
    for (int i = 0; i + length < n; i++) {
      int j = i + length, best = 1 << 30;
      for (int k = i; k < j; k++) {
        int total = cost[i * n + k] + cost[(k + 1) * n + j] +
                    size[i] * size[k + 1] * size[j + 1];
        if (total < best)
          best = total;
      }
      cost[i * n + j] = best;
    }
}

void benchmark(void) {
  int n = extent(1000, 109);
  int *size = randomInts(n + 1, 50), *cost = randomInts(n * n, 1);
  startTimer();
  order(n, size, cost);
  stopTimer();
  countOperations(4.0 * n * n * n / 6, 4);
}
