// The two usual ways to hold a matrix in C++, filled from the harness's arrays.

#ifndef NU_BENCHMARKS_GRIDS_H
#define NU_BENCHMARKS_GRIDS_H

extern "C" {
#include "harness.h"
}

#include <algorithm>
#include <vector>

class Matrix {
public:
  Matrix(size_t rows, size_t columns, const double *values)
      : height(rows), width(columns), cells(values, values + rows * columns) {}
  double &operator()(size_t i, size_t j) { return cells[i * width + j]; }
  double operator()(size_t i, size_t j) const { return cells[i * width + j]; }
  size_t rows() const { return height; }
  size_t columns() const { return width; }
  void copyTo(double *values) const { std::ranges::copy(cells, values); }

private:
  size_t height, width;
  std::vector<double> cells;
};

using Rows = std::vector<std::vector<double>>;

inline Rows makeRows(size_t rows, size_t columns, const double *values) {
  Rows result;
  for (size_t i = 0; i < rows; ++i)
    result.emplace_back(values + i * columns, values + (i + 1) * columns);
  return result;
}

inline void copyRows(const Rows &rows, double *values) {
  for (const std::vector<double> &row : rows)
    values = std::ranges::copy(row, values).out;
}

#endif // NU_BENCHMARKS_GRIDS_H
