// The assignment step of k-means: each point's nearest centre.

#include "harness.h"

#include <math.h>

void assign(int points, int centres, int dimensions, const double *point,
            const double *centre, int *nearest) {
  for (int i = 0; i < points; i++) {
    double least = INFINITY;
    for (int c = 0; c < centres; c++) {
      double distance = 0;
      for (int d = 0; d < dimensions; d++) {
        double gap = point[i * dimensions + d] - centre[c * dimensions + d];
        distance += gap * gap;
      }
      if (distance < least) {
        least = distance;
        nearest[i] = c;
      }
    }
  }
}

void benchmark(void) {
  int points = extent(100000, 523), centres = extent(100, 27);
  int dimensions = extent(20, 7);
  double *point = randomDoubles(points * dimensions);
  double *centre = randomDoubles(centres * dimensions);
  int *nearest = randomInts(points, 1);
  startTimer();
  assign(points, centres, dimensions, point, centre, nearest);
  stopTimer();
  countOperations(2.0 * points * centres * dimensions, 8);
}
