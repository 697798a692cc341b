// Modified Gram-Schmidt on vectors that are stored one after another.

#include "harness.h"

#include <math.h>

void orthonormalize(int count, int length, double *v) {
  for (int i = 0; i < count; i++) {
    double *row = v + i * length;
    for (int j = 0; j < i; j++) {
      const double *done = v + j * length;
      double dot = 0;
      for (int k = 0; k < length; k++)
        dot += row[k] * done[k];
      for (int k = 0; k < length; k++)
        row[k] -= dot * done[k];
    }
    double squares = 0;
    for (int k = 0; k < length; k++)
      squares += row[k] * row[k];
    for (int k = 0; k < length; k++)
      row[k] /= sqrt(squares);
  }
}

void benchmark(void) {
  int count = extent(500, 41), length = extent(1500, 111);
  double *v = randomDoubles(count * length);
  startTimer();
  orthonormalize(count, length, v);
  stopTimer();
  countOperations(1.0 * count * count * length, 8);
}
