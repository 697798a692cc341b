// The discrete Frechet distance between two curves in the plane.

#include "harness.h"

#include <math.h>

typedef struct {
  float x, y;
} Point;

void couple(int n, int m, const Point *p, const Point *q, float leash[n][m]) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < m; j++) {
      float dx = p[i].x - q[j].x, dy = p[i].y - q[j].y;
      float before =
          fminf(leash[i - 1][j - 1], fminf(leash[i - 1][j], leash[i][j - 1]));
      leash[i][j] = fmaxf(before, sqrtf(dx * dx + dy * dy));
    }
}

void benchmark(void) {
  int n = extent(4000, 91), m = extent(4096, 301);
  void *p = randomFloats(2 * n), *q = randomFloats(2 * m),
       *leash = randomFloats(n * m);
  startTimer();
  couple(n, m, p, q, leash);
  stopTimer();
  countOperations((7.0 + SlowOperation) * n * m, 4);
}
