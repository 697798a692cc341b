// The containers and arrays that an iteration allocates leave the loop.
//
// REQUIRES: x86_64
// RUN: env WIDTHS=widest %same-as-cxx -std=c++20
// RUN: env NU_STATS=2 %t.nu 2>&1 | FileCheck %s --check-prefix=STATS
// STATS: fallbacks=0
// RUN: nu-c++ -std=c++20 -O2 --nu-report -S %s -o %t.s \
// RUN:   -march=x86-64-v4 2>&1 | FileCheck %s

#include "Inputs/checks.h"

#include <stdexcept>

[[gnu::noinline]] static void withVectors(int n, int m, const double *a,
                                          double *b) {
  // CHECK: scratch.cpp:[[#@LINE+1]]:{{.*}} optimised: {{.*}}threads on 'i'
  for (int i = 0; i < n; i++) {
    std::vector<double> slope(m), weight(m, 2.0);
    for (int j = 1; j < m; j++) {
      slope[j] = a[i * m + j] - a[i * m + j - 1];
      weight[j - 1] += slope[j] / 3;
    }
    for (size_t j = 0; j < slope.size(); j++)
      b[size_t(i) * m + j] = slope[j] / weight[j];
  }
}

[[gnu::noinline]] static void withNew(int n, int m, const double *a,
                                      double *b) {
  // CHECK: scratch.cpp:[[#@LINE+1]]:{{.*}} optimised: {{.*}}threads on 'i'
  for (int i = 0; i < n; i++) {
    auto *t = new double[m];
    for (int j = 0; j < m; j++)
      t[j] = 2 + a[i * m + j] / 3;
    for (int j = 0; j < m; j++)
      b[i * m + j] += t[j] / t[m - 1 - j];
    delete[] t;
  }
}

int main() {
  for (int m : {-1, 0, 1, 7, 300}) {
    constexpr int n = 200;
    auto a = randomValues<double>(n * size_t(std::abs(m))), b = a;
    for (auto *run : {withVectors, withNew}) {
      try {
        // clang itself may leave out a `new[]` that would throw.
        run(n, run == withNew ? std::abs(m) : m, a.data(), b.data());
      } catch (const std::exception &) {
        puts("thrown");
      }
      show(b);
    }
  }
}
