// `linearize` has a nest work on one block without gaps.
//
// RUN: %same-as-loops
// RUN: %refusals
//
// What is dense already is not copied.
// RUN: nu-cc --nu-print=scheduled -c %s -o %t.o 2>&1 | FileCheck %s
// CHECK-LABEL: func.func @window
// CHECK: nu.do %copy
// CHECK-LABEL: func.func @dense
// CHECK-NOT: nu.do %copy
// CHECK-LABEL: func.func @rows

#include "../Hazards/Inputs/hazard.h"

NEST window(int n, int ld, double *a, const double *b) {
#pragma nu linearize(a, b)
  for (int i = 1; i < n; i++)
    for (int j = 0; j <= i; j++)
      a[i * ld + j] = a[(i - 1) * ld + j] + b[j];
}

NEST dense(int n, double a[][9]) {
#pragma nu linearize(a)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 9; j++)
      a[i][j] *= 3;
}

NEST rows(int n, double **a) {
#pragma nu vectorize(1, 4) linearize(a)
  for (int i = 1; i < n; i++)
    for (int j = 0; j < 9; j++)
      a[i][j] += a[i - 1][j];
}

#ifdef REFUSED
NEST refused(int n, const int *which, double *a) {
  *a = *which;
#pragma nu linearize(which)
  // expected-error@+2 {{cannot apply 'linearize(which)' to loop 'i'}}
  // expected-note@+1 {{the nest uses no array 'which'}}
  for (int i = 0; i < n; i++)
    a[i] = 0;
}
#endif

void test(int n) {
  TRY(dense(n, (double (*)[9])doubles(9 * n)));
  TRY(window(n, n + 5, doubles(n * (n + 5)), doubles(n)));
  double *table[8];
  for (int i = 0; i < 8; i++)
    table[i] = doubles(9);
  TRY(rows(n < 8 ? n : 8, table));
}
