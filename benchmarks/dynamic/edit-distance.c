// Levenshtein's distance between two sequences, keeping the whole table.

#include "harness.h"

static int smaller(int a, int b) { return a < b ? a : b; }

void align(int m, int n, const int *s, const int *t, int *cost) {
  int width = n + 1;
  for (int j = 0; j <= n; j++)
    cost[j] = j;
  for (int i = 1; i <= m; i++) {
    cost[i * width] = i;
    for (int j = 1; j <= n; j++) {
      int replace = cost[(i - 1) * width + j - 1] + (s[i - 1] != t[j - 1]);
      int skip =
          smaller(cost[(i - 1) * width + j], cost[i * width + j - 1]) + 1;
      cost[i * width + j] = smaller(replace, skip);
    }
  }
}

void benchmark(void) {
  int m = extent(6000, 263), n = extent(6000, 301);
  int *s = randomInts(m, 4), *t = randomInts(n, 4);
  int *cost = randomInts((m + 1) * (n + 1), 1);
  startTimer();
  align(m, n, s, t, cost);
  stopTimer();
  countOperations(5.0 * m * n, 4);
}
