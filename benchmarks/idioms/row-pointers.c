// Distances between all points, in tables with a pointer for each row.

#include "harness.h"

#include <stdlib.h>

void measure(int n, int dimensions, double **points, double **distances) {
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < dimensions; k++) {
        double difference = points[i][k] - points[j][k];
        sum += difference * difference;
      }
      distances[i][j] = sum;
    }
}

static double **makeTable(int rows, int columns) {
  double **table = (double **)malloc(rows * sizeof(double *));
  double *cells = randomDoubles(rows * columns);
  for (int i = 0; i < rows; i++)
    table[i] = cells + i * columns;
  return table;
}

void benchmark(void) {
  int n = extent(1500, 131), dimensions = extent(64, 23);
  double **points = makeTable(n, dimensions), **distances = makeTable(n, n);
  startTimer();
  measure(n, dimensions, points, distances);
  stopTimer();
  countOperations(2.0 * n * n * dimensions, 8);
  free((void *)points);
  free((void *)distances);
}
