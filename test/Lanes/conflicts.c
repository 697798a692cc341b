// The run decides whether the iterations of a loop are independent.
//
// RUN: env NU_FLAGS=-mllvm=-nu-force-lanes %same-as-clang
// RUN: nu-cc -O3 -mavx2 --nu-report -mllvm -nu-force-lanes %s %S/../Inputs/buffers.c -lm -o %t 2>&1 \
// RUN:   | FileCheck %s
// RUN: env NU_EAGER=1 NU_STATS=1 %t 101 2>&1 | FileCheck %s --check-prefix=STATS
// REQUIRES: avx2

#include "../Hazards/Inputs/hazard.h"

static double churn(const double *from, double *to, int step) {
#define STEP(k)                                                                \
  x = x > from[(k) % 3 * step] ? x * 0.75 - y : x / (1.5 + y * y);             \
  y = y * y * 0.5 - x * 0.25;                                                  \
  to[(k) % 2 * step] = x;
#define TIMES4(k) STEP(k) STEP((k) + 1) STEP((k) + 2) STEP((k) + 3)
  double x = from[0], y = from[step];
  TIMES4(0) TIMES4(4);
  return y;
}

NEST columns(int n, int ld, const double *in, double *out) {
  // CHECK: .c:[[@LINE+1]]:3: remark: optimised: 4 iterations of 'i' side by side; threads on 'i'
  for (int i = 0; i < n; i++)
    churn(in + i, out + i, ld);
}

void test(int n) {
  TRY(columns(n, n, doubles(3 * n), doubles(2 * n)));
  // One array as input and output keeps each iteration to its own column.
  TRY(double *a = doubles(3 * n); columns(n, n, a, a));
  TRY(double *a = doubles(4 * n); columns(n, n, a, a + n));
  // STATS: fallbacks=3
  TRY(double *a = doubles(3 * n + 1); columns(n, n, a, a + 1));
  TRY(double *a = doubles(3 * n + 9); columns(n, n, a + 9, a));
  TRY(columns(n, 2, doubles(n + 4), doubles(n + 2)));
}
