// Subscripts that depend on data. A pass on the host finds what to copy.
//
// RUN: %if opencl %{ %same-on-device | FileCheck %s %}
// CHECK: nu: launches={{[6-9][0-9]|[1-9][0-9][0-9]}} to_device={{[1-9]}}
// RUN: %if opencl %{ %two-devices %t.nu | diff %t.expected - %}
// RUN: %same-as-clang

#include "../Hazards/Inputs/hazard.h"

NEST gather(int n, const int *at, const double *a, double *b) {
#pragma nu nuwork(32)
  for (int i = 0; i < n; i++)
    b[i] = a[at[i]];
}

NEST sparseProduct(int n, const int *restrict starts,
                   const int *restrict columns, const float *restrict values,
                   const float *restrict x, float *restrict y) {
#pragma nu nuwork(16)
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int k = starts[i]; k < starts[i + 1]; k++)
      sum += values[k] * x[columns[k]];
    y[i] = sum;
  }
}

NEST scatter(int n, const int *to, const double *a, double *b) {
#pragma nu nuwork(32) assume(distinct(to))
  for (int i = 0; i < n; i++)
    b[to[i]] = a[i];
}

/// The indices are still on the device when the pass wants them.
NEST computedFirst(int n, int *at, const double *a, double *b) {
  for (int t = 0; t < 2; t++) {
#pragma nu nuwork(32)
    for (int i = 0; i < n; i++)
      at[i] = t ? n - 1 - i : 0;
#pragma nu nuwork(32)
    for (int i = 0; i < n; i++)
      b[i] += a[at[i]];
  }
}

static int *steps(int count, int step) {
  volatile int *cells = ints(count);
  for (int i = 0; i < count; i++)
    cells[i] = step * i;
  return (int *)cells;
}

void test(int n) {
  TRY(gather(n, subscripts(n), doubles(SubscriptLimit), doubles(n)));
  TRY(sparseProduct(n, steps(n + 1, 3), subscripts(3 * n), floats(3 * n),
                    floats(SubscriptLimit), floats(n)));
  TRY(scatter(n, steps(n, 2), doubles(n), doubles(n ? 2 * n - 1 : 0)));
  TRY(computedFirst(n, ints(n), doubles(n), doubles(n)));
}
