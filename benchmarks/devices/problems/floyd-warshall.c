// The shortest paths between all pairs of nodes.

#include "../support/timing.h"

void shorten(int n, int *path);

#ifndef BY_HAND
void shorten(int n, int *path) {
#pragma nu assume(nonnegative(path))
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        if (path[i * n + j] > path[i * n + k] + path[k * n + j])
          path[i * n + j] = path[i * n + k] + path[k * n + j];
}
#endif

void benchmark(void) {
  int n = extent(4096, 139);
  int *path = randomInts(n * n, 100000);
  MEASURE_ONCE(shorten(n, path), 0);
}
