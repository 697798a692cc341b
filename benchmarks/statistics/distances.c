// The distances between all pairs of points.

#include "harness.h"

#include <math.h>

void measure(int count, int dimensions, const double *point, double *distance) {
  for (int i = 0; i < count; i++)
    for (int j = 0; j < i; j++) {
      double sum = 0;
      for (int d = 0; d < dimensions; d++) {
        double gap = point[i * dimensions + d] - point[j * dimensions + d];
        sum += gap * gap;
      }
      distance[i * count + j] = distance[j * count + i] = sqrt(sum);
    }
}

void benchmark(void) {
  int count = extent(2500, 131), dimensions = extent(64, 13);
  double *point = randomDoubles(count * dimensions);
  double *distance = randomDoubles(count * count);
  startTimer();
  measure(count, dimensions, point, distance);
  stopTimer();
  countOperations(1.0 * count * count * dimensions, 8);
}
