// A directed loop that cannot be raised or transformed is an error at any
// level, in the user's names, and leaves no output.
//
// DEFINE: %{verify} = nu-cc -c -o %t.o -Xclang -verify %s
// RUN: %{verify} -O0
// RUN: %{verify} -O2
// RUN: %{verify} -Os -g
// RUN: %{verify} -O1 -g1
// RUN: %{verify} -O2 -Rpass=none
// RUN: %{verify} -O2 -ffile-prefix-map=%S=/elsewhere
//
// RUN: rm -f %t.o
// RUN: bash -c 'nu-cc -c -o %t.o %s 2> %t.err; test $? = 1'
// RUN: test ! -e %t.o
// RUN: FileCheck %s --strict-whitespace < %t.err
//
// RUN: nu-cc -E %s -o %t.i
// RUN: not nu-cc -c -o %t.o %t.i 2>&1 | FileCheck %s --strict-whitespace

void show(double);

void opaque(int n, double *a) {
// CHECK:      directive-refusals.c:[[#@LINE+4]]:12: error: cannot apply
// CHECK-NEXT: | #pragma nu parallel
// CHECK-NEXT: |            ^
// expected-error@+1 {{cannot apply 'parallel' to this loop: it calls 'show'}}
#pragma nu parallel
  for (int i = 0; i < n; i++)
    show(a[i]); // expected-note {{move the call out of the nest}}
}

void rowPointers(int n, double **a, const int *order) {
// expected-error@+1 {{the pointer 'a[]' cannot be read ahead of it}}
#pragma nu tile(8, 8)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      // expected-note@+1 {{rows that are reached through pointers may overlap}}
      a[order[i]][j] = 0;
}

void uncounted(int n, double *a) {
#pragma nu parallel
  for (int i = 0; i < n; i++)
// expected-error@+1 {{cannot apply 'unroll' to this loop: its number of iterations is not known}}
#pragma nu unroll(2)
    while (a[i] > 1)
      a[i] /= 2;
}

void entered(int n, double *a) {
  int i = 0;
  if (a[0] > 0)
    goto middle;
// expected-error@+1 {{cannot apply 'unroll' to this loop: a 'goto' jumps into it}}
#pragma nu unroll(2)
  for (; i < n; i++) {
    a[i] += 1;
  middle:
    a[i] *= 2;
  }
}

void strict(int n, double *a) {
#pragma STDC FENV_ACCESS ON
// expected-error@+1 {{its function uses strict floating point}}
#pragma nu unroll(2)
  for (int i = 0; i < n; i++)
    a[i] *= 2;
}

struct Series {
  double *values;
};

void carried(int count, struct Series *series) {
#pragma nu reverse
  // expected-error@+1 {{cannot apply 'reverse' to loop 'day'}}
  for (int day = 1; day < count; day++)
    // expected-note@+1 {{iteration (day=1) writes series->values[1]}}
    series->values[day] += series->values[day - 1];
}

void innerFact(int n, double *a, double *b) {
#pragma nu unroll(2)
  for (int i = 0; i < n; i++)
// expected-warning@+1 {{'noalias' has no effect inside a directed nest}}
#pragma nu assume(noalias(a, b))
    for (int j = 0; j < n; j++)
      a[j] += b[j];
}
