// The cheapest way to cut a convex polygon into triangles.

#include "harness.h"

void triangulate(int n, const double *edge, double *cost) {
  for (int gap = 2; gap < n; gap++)
    for (int i = 0, j = gap; j < n; i++, j++) {
      cost[i * n + j] = 1e30;
      for (int k = i + 1; k < j; k++) {
        double total = cost[i * n + k] + cost[k * n + j] + edge[i * n + j];
        if (total < cost[i * n + j])
          cost[i * n + j] = total;
      }
    }
}

void benchmark(void) {
  int n = extent(900, 161);
  double *edge = randomDoubles(n * n), *cost = randomDoubles(n * n);
  startTimer();
  triangulate(n, edge, cost);
  stopTimer();
  countOperations(0.5 * n * n * n, 8);
}
