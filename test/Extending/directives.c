// Directives, rules and templates from a schedule file give the bits of the
// plain loops.
//
// RUN: env NU_FLAGS=--nu-load=%S/Inputs/definitions.nus \
// RUN:   bash %root/test/Directives/Inputs/same-as-loops.sh %s %t -O0 -O3
// RUN: nu-cc -O2 -c %s -o %t.o --nu-schedule=%S/Inputs/definitions.nus \
// RUN:   --nu-print=scheduled 2>&1 | FileCheck %s

#include "../Hazards/Inputs/hazard.h"

// CHECK-LABEL: func.func @blocked
// CHECK: nu.do parallel
NEST blocked(int n, double *a, const double *b) {
#pragma nu blocked(2 + 1)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i * n + j] += b[j * n + i];
}

// CHECK-LABEL: func.func @wavefront
// CHECK: nu.do
// CHECK: nu.do parallel
NEST wavefront(int n, double *a) {
#pragma nu wavefront(3)
  for (int y = 1; y < n; y++)
    for (int x = 1; x < n - 1; x++)
      a[y * n + x] = 0.5 * (a[(y - 1) * n + x + 1] + a[y * n + x - 1]);
}

// CHECK-LABEL: func.func @packed
// CHECK: nu.scratch
NEST packed(int n, double *to, const double *from) {
#pragma nu packed(from, 2, 3)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      to[i * n + j] = from[j * n + i];
}

// CHECK-LABEL: func.func @columns
// CHECK: nu.do %i
// CHECK: nu.do parallel {{.*}}%j
// CHECK: vector<4xf64>
NEST columns(int n, double *a) {
#pragma nu outermost_threads lanes_anywhere
  for (int i = 1; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i * n + j] += a[(i - 1) * n + j];
}

// CHECK-LABEL: func.func @undone
// CHECK-COUNT-2: arith.addf
// CHECK-NOT: arith.addf
NEST undone(int n, double *a) {
#pragma nu undone
  for (int i = 1; i < n; i++)
    a[i] += a[i - 1];
}

// CHECK-LABEL: func.func @halves
// CHECK: nu.do %i.tile
// CHECK: step %c2
NEST halves(int n, double *a) {
#pragma nu halves(5)
  for (int i = 1; i < n; i++)
    a[i] += a[i - 1];
}

// CHECK-LABEL: func.func @summed
// CHECK: nu.do parallel
NEST summed(int n, const int *a, int *result) {
  int total = 0;
#pragma nu summed(total)
  for (int i = 0; i < n; i++)
    total += a[i];
  *result = total;
}

// CHECK-LABEL: func.func @tidy
// CHECK-NOT: arith.divf
// CHECK-COUNT-2: nu.do parallel
// CHECK-NOT: arith.divf
NEST tidy(int n, int flag, double *a, const double *b) {
#pragma nu tidy
  for (int i = 0; i < n; i++)
    if (flag)
      a[i] = (b[i] + b[i]) / 2 / 2;
    else
      a[i] = b[i] / 2;
}

// An integer has no half, and a real is not shifted.
// CHECK-LABEL: func.func @types
// CHECK-DAG: arith.divsi
// CHECK-DAG: arith.shli
// CHECK-DAG: arith.mulf
// CHECK-NOT: arith.divf
NEST types(int n, int *k, float *x) {
#pragma nu shift half
  for (int i = 0; i < n; i++) {
    k[i] = 8 * k[i] / 2 + k[i] / 2;
    x[i] = x[i] * 8 / 2;
  }
}

// CHECK-LABEL: func.func @signs
// CHECK: %[[PRODUCT:.*]] = arith.muli {{.*}} : i32
// CHECK: arith.subi %c0_i32{{.*}}, %[[PRODUCT]]
NEST signs(int n, int *k, const int *m) {
#pragma nu flip
  for (int i = 0; i < n; i++)
    k[i] = -(k[i] % 99) * (m[i] % 99);
}

// The two loads of `a[i]` differ, since a store comes between.
NEST notTheSame(int n, int *a, int *b, const int *index) {
#pragma nu algebra
  for (int i = 0; i < n; i++) {
    int before = a[i];
    a[index[i] & 1 ? i : 0] += 3;
    b[i] = (a[i] - before) + (index[i] - index[i]);
  }
}

// A value that is shared, or used under a condition, is computed once.
// CHECK-LABEL: func.func @shared
// CHECK: nu.libm "exp"
// CHECK-NOT: nu.libm
NEST shared(int n, double *a, double *b) {
#pragma nu square
  for (int i = 0; i < n; i++) {
    double t = pow(exp(a[i]), 2);
    if (a[i] > 0)
      b[i] = (float)t;
    a[i] = t > 2;
  }
}

// CHECK-LABEL: func.func @sweepTwice
// CHECK: nu.do %i.tile
// CHECK: nu.local "source" [4, 8]
NEST sweepTwice(int n, const double *source, double *a) {
  for (int t = 0; t < 2; t++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        a[i * n + j] += source[j * n + i];
}

void test(int n) {
  TRY(blocked(n, doubles(n * n), doubles(n * n)));
  TRY(wavefront(n, doubles(n * n)));
  TRY(packed(n, doubles(n * n), doubles(n * n)));
  TRY(columns(n, doubles(n * n)));
  TRY(undone(n, doubles(n)));
  TRY(halves(n, doubles(n)));
  TRY(summed(n, ints(n), ints(1)));
  TRY(tidy(n, n & 1, doubles(n), doubles(n)));
  TRY(types(n, ints(n), floats(n)));
  TRY(signs(n, ints(n), ints(n)));
  TRY(notTheSame(n, ints(n), ints(n), ints(n)));
  TRY(shared(n, doubles(n), doubles(n)));
  TRY(sweepTwice(n, doubles(n * n), doubles(n * n)));
}
