// All shortest paths of a dense graph, storing only when a path improves.

#include "harness.h"

void shorten(int n, float *distance) {
  for (int via = 0; via < n; via++)
    for (int from = 0; from < n; from++)
      for (int to = 0; to < n; to++) {
        float detour = distance[from * n + via] + distance[via * n + to];
        if (detour < distance[from * n + to])
          distance[from * n + to] = detour;
      }
}

void benchmark(void) {
  int n = extent(900, 131);
  float *distance = randomFloats(n * n);
  startTimer();
  shorten(n, distance);
  stopTimer();
  countOperations(2.0 * n * n * n, 4);
}
