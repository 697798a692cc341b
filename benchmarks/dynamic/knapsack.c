// The 0/1 knapsack problem on a single row, filled from the right.

#include "harness.h"

void pack(int items, int capacity, const int *weight, const int *value,
          int *best) {
  for (int i = 0; i < items; i++)
    for (int room = capacity; room >= weight[i]; room--)
      if (best[room - weight[i]] + value[i] > best[room])
        best[room] = best[room - weight[i]] + value[i];
}

void benchmark(void) {
  int items = extent(2000, 53), capacity = extent(100000, 2003);
  int *weight = randomInts(items, 500), *value = randomInts(items, 1000);
  int *best = randomInts(capacity + 1, 1);
  startTimer();
  pack(items, capacity, weight, value, best);
  stopTimer();
  countOperations(2.0 * items * capacity, 4);
}
