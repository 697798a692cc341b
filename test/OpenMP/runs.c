// Regions that follow each other are fused, unless one of them is empty or a
// call between them cannot wait.
//
// RUN: env WIDTHS=widest %same-as-clang -fopenmp
// RUN: nu-cc -O3 -fopenmp --nu-report -c %s -o %t.o 2>&1 | FileCheck %s

#include "../Hazards/Inputs/hazard.h"

static int length;

NEST adjacent(int n, int m, double *a, double *b) {
  // CHECK: .c:[[@LINE+3]]:1: remark: schedule: i, i.2: fuse; {{.*}} parallel
  // CHECK-NOT: left as written
  // CHECK: .c:[[@LINE+4]]:1: remark: optimised
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    a[i] = 2 * a[i] + b[i];
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    b[i] -= a[i] * a[i];
  if (m)
    a[0] = m;
}

NEST unequal(int first, int n, double *a, double *b) {
#pragma omp parallel for
  for (int i = 0; i < length; i++)
    a[i] = 2 * a[i] + b[i];
#pragma omp parallel for
  for (int i = first; i < n; i++)
    b[i] -= a[i] * a[i];
}

__attribute__((noinline)) static void wrap(int n, double *field) {
  field[0] = field[n];
}

NEST acrossCall(int n, double *a, double *b, double *other) {
  // CHECK: .c:[[@LINE+1]]:1: remark: optimised: 2 nests are fused whenever 'wrap' can wait
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    a[i] = 2 * a[i] + b[i];
  wrap(n, other);
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    b[i] -= a[i] * a[i];
}

/// The second needs cells that another thread writes, and the first its bound.
NEST dependent(int *size, int *a, int *b) {
#pragma omp parallel for
  for (int i = 0; i < size[0]; i++)
    a[i] = i / 2;
#pragma omp parallel for
  for (int i = 0; i < size[1]; i++)
    b[i] = a[size[0] - 1 - i];
}

void test(int n) {
  length = n;
  TRY(adjacent(n, n, doubles(n), doubles(n)));
  TRY(unequal(3, n, doubles(n), doubles(n)));
  TRY(unequal(n + 5, n, doubles(n), doubles(n)));
  TRY(acrossCall(n, doubles(n), doubles(n), doubles(n + 1)));
  TRY(double *a = doubles(n + 1); acrossCall(n, a, doubles(n), a));
  TRY(int *all = ints(n + 2); all[0] = n, all[1] = 0; if (n > 9) all[1] = 3;
      dependent(all, all + 2, ints(n)));
}
