// A time loop is tiled across the barriers of its sweeps, unless its threads
// could tell.
//
// RUN: env WIDTHS=widest %same-as-clang -fopenmp
// RUN: nu-cc -O3 -fopenmp --nu-report --nu-write-schedule=%t.nus -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s
// RUN: nu-cc -O3 -fopenmp --nu-schedule=%t.nus -c %s -o %t.again.o
// RUN: cmp %t.o %t.again.o

#include "../Hazards/Inputs/hazard.h"

#include <omp.h>

#define SWEEP(from, to)                                                        \
  for (int y = 1; y < n - 1; y++)                                              \
    for (int x = 1; x < n - 1; x++)                                            \
  (to)[y * n + x] =                                                            \
      0.25 * ((from)[(y - 1) * n + x] + (from)[(y + 1) * n + x] +              \
              (from)[y * n + x - 1] + (from)[y * n + x + 1])

static void sweep(int n, const double *from, double *to) {
#pragma omp parallel for
  SWEEP(from, to);
}

NEST around(int steps, int n, double *u, double *v) {
  int t;
  // CHECK: .c:[[@LINE+1]]:3: remark: optimised: tiled 't'{{.*}} threads on
  for (t = 0; t < steps; t++) {
    sweep(n, u, v);
    sweep(n, v, u);
  }
  printf("%d steps\n", t);
}

NEST inside(int steps, int n, double *u, double *v) {
#pragma omp parallel
  // CHECK: .c:[[@LINE+1]]:3: remark: optimised: tiled 't'{{.*}} threads on
  for (int t = 0; t < steps; t++) {
#pragma omp for
    SWEEP(u, v);
#pragma omp for
    SWEEP(v, u);
  }
}

NEST swapped(int steps, int n, double *u, double *v) {
  // CHECK: .c:[[@LINE+1]]:3: remark: optimised: tiled {{.*}} threads on
  for (int t = 0; t < steps; t++) {
#pragma omp parallel for
    SWEEP(u, v);
    double *old = u;
    u = v;
    v = old;
  }
  if (n)
    u[0] = 5;
}

NEST askingWho(int steps, int n, double *u, double *v, int *seen) {
  // CHECK-NOT: threads on
  for (int t = 0; t < steps; t++) {
#pragma omp parallel num_threads(3)
    {
      seen[omp_get_thread_num()] += t;
#pragma omp for
      SWEEP(u, v);
#pragma omp for
      SWEEP(v, u);
    }
  }
}

void test(int n) {
  TRY(around(9, n, doubles(n * n), doubles(n * n)));
  TRY(inside(35, n, doubles(n * n), doubles(n * n)));
  TRY(swapped(7, n, doubles(n * n), doubles(n * n)));
  TRY(askingWho(4, n, doubles(n * n), doubles(n * n), ints(3)));
}
