// An implicit step of chemistry: each cell builds and solves a small dense
// system.

#include "harness.h"

enum { Species = 9 };

static void solve(double matrix[Species][Species], double side[Species]) {
  for (int k = 0; k < Species; k++) {
    double inverse = 1 / matrix[k][k];
    for (int i = k + 1; i < Species; i++) {
      double factor = matrix[i][k] * inverse;
      for (int j = k + 1; j < Species; j++)
        matrix[i][j] -= factor * matrix[k][j];
      side[i] -= factor * side[k];
    }
  }
  for (int i = Species - 1; i >= 0; i--) {
    for (int j = i + 1; j < Species; j++)
      side[i] -= matrix[i][j] * side[j];
    side[i] /= matrix[i][i];
  }
}

void react(int cells, const double rates[Species][Species], const double *heat,
           double amounts[][Species]) {
#pragma omp parallel for
  for (int cell = 0; cell < cells; cell++) {
    double matrix[Species][Species], side[Species];
    for (int i = 0; i < Species; i++) {
      side[i] = amounts[cell][i];
      for (int j = 0; j < Species; j++)
        matrix[i][j] = -0.05 * heat[cell] * rates[i][j] * side[i];
      matrix[i][i] += 1;
    }
    solve(matrix, side);
    for (int i = 0; i < Species; i++)
      amounts[cell][i] = side[i];
  }
}

void benchmark(void) {
  int cells = extent(400000, 501);
  void *rates = randomDoubles(Species * Species),
       *amounts = randomDoubles(cells * Species);
  double *heat = randomDoubles(cells);
  startTimer();
  react(cells, rates, heat, amounts);
  stopTimer();
  countOperations((480.0 + 18 * SlowOperation) * cells, 8);
}
