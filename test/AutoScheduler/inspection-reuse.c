// A time loop inspects its indices once, unless it might change them.
//
// RUN: %nu-cc -O3 -c %s -o %t.o --nu-report 2>&1 | FileCheck %s --implicit-check-not=inspected
// RUN: env WIDTHS=widest %same-as-clang
//
// Each change of the indices is noticed: two steps of each later run fall back.
// RUN: env NU_STATS=1 OMP_NUM_THREADS=2 %t.nu 263 2>&1 | FileCheck %s --check-prefix=STATS
// STATS: fallbacks=6{{ }}

#include "../Hazards/Inputs/hazard.h"

enum { Width = 8, Steps = 4 };

#define GATHER(y)                                                              \
  for (int i = 0; i < n; i++) {                                                \
    double sum = 0;                                                            \
    for (int k = start[i]; k < start[i + 1]; k++)                              \
      sum += x[column[k]] / Width;                                             \
    (y)[i] = sum;                                                              \
  }

static __attribute__((noinline)) void damp(double *x) { x[0] /= 2; }

static __attribute__((noinline)) void redirect(int step, int n, int *column) {
  column[(n - 1) * Width] = step < 2 ? 0 : SubscriptLimit;
}

NEST steady(int n, const int *start, int *column, double *x, double *y) {
  for (int step = 0; step < Steps; step++) {
    // CHECK: [[@LINE+1]]:5: remark: its subscripts are inspected once for the loop at line [[@LINE-1]]
    GATHER(y)
    damp(x);
    printf("step %d\n", step);
  }
}

// The same memory, but other parts of it.
NEST moving(int n, const int *start, int *columns, double *x, double *y) {
  for (int step = 0; step < Steps; step++) {
    const int *column = columns + step / 2 * n * Width;
    // CHECK: [[@LINE+1]]:5: remark: its subscripts are inspected once
    GATHER(y)
    printf("step %d\n", step);
  }
}

NEST storing(int n, const int *start, int *column, double *x, double *y) {
  for (int step = 0; step < Steps; step++) {
    column[(n - 1) * Width] = step < 2 ? 0 : SubscriptLimit;
    GATHER(y)
    printf("step %d\n", step);
  }
}

NEST calling(int n, const int *start, int *column, double *x, double *y) {
  for (int step = 0; step < Steps; step++) {
    redirect(step, n, column);
    GATHER(y)
    printf("step %d\n", step);
  }
}

typedef void Solver(int, const int *, int *, double *, double *);

// The output follows the input, so the index `SubscriptLimit` reaches it.
static void solve(Solver *solver, int n) {
  int *start = ints(n + 1), *columns = subscripts(2 * n * Width);
  for (int i = 0; i <= n; i++)
    start[i] = i * Width;
  columns[(2 * n - 1) * Width] = SubscriptLimit;
  double *x = doubles(SubscriptLimit + n);
  solver(n, start, columns, x, x + SubscriptLimit);
}

void test(int n) {
  TRY(solve(steady, 40 * n + 1));
  TRY(solve(moving, 40 * n + 1));
  TRY(solve(storing, 40 * n + 1));
  TRY(solve(calling, 40 * n + 1));
}
