// The widest path of two edges between each pair of nodes.

#include "harness.h"

void widen(int n, const int *width, int *best) {
  for (int from = 0; from < n; from++)
    for (int to = 0; to < n; to++) {
      int widest = 0;
      for (int via = 0; via < n; via++) {
        int first = width[from * n + via], second = width[via * n + to];
        int narrowest = first < second ? first : second;
        if (narrowest > widest)
          widest = narrowest;
      }
      best[from * n + to] = widest;
    }
}

void benchmark(void) {
  int n = extent(777, 101);
  int *width = randomInts(n * n, 100000), *best = randomInts(n * n, 1);
  startTimer();
  widen(n, width, best);
  stopTimer();
  countOperations(2.0 * n * n * n, 4);
}
