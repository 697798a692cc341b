// The standard containers and classes over them raise to the nests that C would
// give, with clang's bits.
//
// REQUIRES: x86_64
// RUN: env WIDTHS=widest %same-as-cxx -std=c++20
// RUN: nu-c++ -std=c++20 -O2 --nu-report -S %s -o %t.s \
// RUN:   -march=x86-64-v4 2>&1 | FileCheck %s

#include "Inputs/checks.h"

#include <algorithm>
#include <array>
#include <cassert>
#include <complex>
#include <span>
#include <stdexcept>
#include <string>

template <typename T>
class Matrix {
public:
  Matrix(size_t rows, size_t columns)
      : height(rows), width(columns), cells(randomValues<T>(rows * columns)) {}
  T &operator()(size_t i, size_t j) {
    if (i >= height)
      throw std::out_of_range("there is no row " + std::to_string(i));
    return cells[i * width + j];
  }
  const T &operator()(size_t i, size_t j) const {
    assert(i < height && j < width);
    return cells[i * width + j];
  }
  std::span<T> row(size_t i) { return {cells.data() + i * width, width}; }
  size_t rows() const { return height; }
  size_t columns() const { return width; }
  const std::vector<T> &values() const { return cells; }

private:
  size_t height, width;
  std::vector<T> cells;
};

template <typename T>
[[gnu::noinline]] static void multiply(const Matrix<T> &a, const Matrix<T> &b,
                                       Matrix<T> &c) {
  // CHECK: containers.cpp:[[#@LINE+1]]:{{.*}} schedule: {{.*}}stage(b.cells)
  for (size_t i = 0; i < c.rows(); ++i)
    for (size_t j = 0; j < c.columns(); ++j)
      for (size_t k = 0; k < a.columns(); ++k)
        c(i, j) += a(i, k) * b(k, j);
}

[[gnu::noinline]] static Matrix<double> transposed(const Matrix<double> &a) {
  Matrix<double> result(a.columns(), a.rows());
  // CHECK: containers.cpp:[[#@LINE+1]]:{{.*}} optimised:
  for (size_t i = 0; i < a.rows(); ++i)
    for (size_t j = 0; j < a.columns(); ++j)
      result(j, i) = a(i, j);
  return result;
}

[[gnu::noinline]] static void normalizeRows(Matrix<double> &a) {
  // CHECK: containers.cpp:[[#@LINE+1]]:{{.*}} optimised: {{.*}}threads on 'i'
  for (size_t i = 0; i < a.rows(); ++i) {
    double sum = 0;
    for (double x : a.row(i))
      sum += std::abs(x);
    for (double &x : a.row(i))
      x /= sum;
  }
}

struct Body {
  std::array<double, 3> position;
  double potential;
};

[[gnu::noinline]] static void attract(std::vector<Body> &bodies) {
  // CHECK: containers.cpp:[[#@LINE+1]]:{{.*}} optimised: {{.*}}vectorised
  for (Body &body : bodies) {
    double sum = 0;
    for (const Body &other : bodies) {
      double x = body.position[0] - other.position[0];
      double y = body.position[1] - other.position[1];
      sum += 1 / std::sqrt(x * x + y * y + 1);
    }
    body.potential = sum;
  }
}

[[gnu::noinline]] static void filter(std::span<const double> signal,
                                     const std::vector<double> &taps,
                                     std::vector<double> &out) {
  // CHECK: containers.cpp:[[#@LINE+1]]:{{.*}} optimised: {{.*}}vectorised 'i'
  for (size_t i = 0; i + taps.size() <= signal.size(); ++i) {
    double sum = 0;
    auto sample = signal.begin() + static_cast<ptrdiff_t>(i);
    for (auto tap = taps.begin(); tap != taps.end(); ++tap, ++sample)
      sum += *tap * *sample;
    out[i] = std::clamp(sum, -1.0, 1.0);
  }
}

[[gnu::noinline]] static void shortestPaths(int n, std::vector<double> &cells) {
  auto at = [&](int i, int j) -> double & { return cells[i * n + j]; };
  // CHECK: containers.cpp:[[#@LINE+1]]:{{.*}} optimised: {{.*}}vectorised 'j'
  for (int k = 0; k < n; ++k)
    for (int i = 0; i < n; ++i)
      for (int j = 0; j < n; ++j)
        at(i, j) = std::min(at(i, j), at(i, k) + at(k, j));
}

using Tile = std::array<std::array<float, 40>, 30>;

[[gnu::noinline]] static void smooth(const Tile &in, Tile &out) {
  // CHECK: containers.cpp:[[#@LINE+1]]:{{.*}} optimised: {{.*}}vectorised 'i'
  for (size_t i = 0; i < in.size(); ++i)
    for (size_t j = 1; j < in[i].size(); ++j)
      out[i][j] = std::max(std::max(out[i][j - 1] / 2, in[i][j]), 0.F);
}

template <typename Visit>
[[gnu::noinline]] static void forEachCell(int rows, int columns, Visit visit) {
  // CHECK: containers.cpp:[[#@LINE+1]]:{{.*}} optimised: {{.*}}vectorised 'j'
  for (int j = 0; j < columns; ++j)
    for (int i = 0; i < rows; ++i)
      visit(i, j);
}

[[gnu::noinline]] static void sumColumns(size_t n, const std::vector<double> &a,
                                         std::vector<double> &sums) {
  std::vector<double> scales(n, 2);
  // CHECK: containers.cpp:[[#@LINE+1]]:{{.*}} optimised: {{.*}}vectorised 'j'
  for (size_t j = 0; j < n; ++j)
    for (size_t i = 0; i < n; ++i)
      sums.at(j) += a.at(i * n + j) * scales.at(i);
}

template <typename T>
static void checkProduct(size_t n) {
  Matrix<T> a(n, n + 2), b(n + 2, n + 1), c(n, n + 1);
  if constexpr (!std::is_floating_point_v<T>)
    if (n > 1) // Only the library's careful product gets this one right.
      a(1, 1) = {INFINITY, NAN};
  multiply(a, b, c);
  show(c.values());
}

static void checkExceptions(size_t n) {
  for (size_t missing : {size_t{0}, size_t{1}, n}) {
    auto a = randomValues<double>(n * n - std::min(missing, n * n));
    auto sums = randomValues<double>(n);
    try {
      sumColumns(n, a, sums);
    } catch (const std::out_of_range &error) {
      puts(error.what());
    }
    show(sums);
  }
  Matrix<double> tall(n + 1, 50), wide(n, 50);
  try {
    forEachCell(static_cast<int>(n) + 1, 50,
                [&](int i, int j) { wide(i, j) += tall(i, j); });
  } catch (const std::out_of_range &error) {
    puts(error.what());
  }
  show(wide.values());
}

int main() {
  for (int n : {0, 1, 7, 45}) {
    checkProduct<double>(n);
    checkProduct<std::complex<double>>(n);
    checkProduct<std::complex<float>>(n);
    checkExceptions(n);

    Matrix<double> a = transposed(Matrix<double>(n, n + 9));
    normalizeRows(a);
    forEachCell(n + 9, n, [&](int i, int j) { a(i, j) += i * 0.5; });
    show(a.values());

    std::vector<Body> bodies(n);
    for (Body &body : bodies)
      body.position = {randomValue<double>(), randomValue<double>(), 0};
    attract(bodies);
    for (const Body &body : bodies)
      show(std::vector{body.potential});

    auto cells = randomValues<double>(size_t(n) * n);
    filter(a.values(), randomValues<double>(9 * n + 1), cells);
    filter(cells, randomValues<double>(5), cells);
    shortestPaths(n, cells);
    show(cells);
  }
  Tile in, out{};
  for (auto &row : in)
    std::ranges::generate(row, randomValue<float>);
  smooth(in, out);
  for (auto &row : out)
    show(std::vector(row.begin(), row.end()));
}
