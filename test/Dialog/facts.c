// Each kind of fact is asked for where it pays, and nowhere else.
//
// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{cc} = nu-cc -O2 -ffp-contract=off --nu-answers=answers %s %S/Inputs/weight.c
// RUN: %on-terminal y,y,n,y,y,y,y,y,y %{cc} --nu-ask --nu-report -o asked \
// RUN:   | FileCheck %s --check-prefixes=CHECK,REPORT
// RUN: clang-22 -w -ffp-contract=off %s %S/Inputs/weight.c -o plain && ./plain > expected
// RUN: env NU_EAGER=1 OMP_NUM_THREADS=3 NU_STATS=1 ./asked 2> stats | diff expected -
// RUN: grep fallbacks=0 stats
//
// RUN: %{cc} --nu-check-assumptions -o checked && ./checked | diff expected -
// RUN: not --crash ./checked near 2>&1 | grep "an assumed condition is false"
// RUN: not --crash ./checked repeated 2>&1 | grep "assumed distinct are equal"

#include <stdio.h>

#define NEST __attribute__((noinline)) void

double weight(double x);

// CHECK: Now:  It is left as written: loop 'i' is sequential
// CHECK: Is k >= n whenever this loop runs?
NEST relation(int n, int k, double *a) {
  for (int i = 0; i < n; i++)
    a[i + k] = a[i] / 3 + 1;
}

// CHECK: Is ahead >= 0 whenever this loop runs?
NEST range(int ahead, double *a) {
#pragma nu vectorize(4)
  for (int i = 0; i < 900; i++)
    a[i] = a[i + ahead] * 0.5;
}

// After a no, another condition may do.
// CHECK: Is k >= n whenever
// CHECK: Is {{k \+ n|n \+ k}} <= 0 whenever
NEST backwards(int n, int k, double *a) {
  for (int i = 0; i < n; i++)
    a[i + k] = a[i] / 5 + 1;
}

// CHECK: That needs a yes to 2 questions.
// CHECK: Are the elements that this loop reads from 'to' all different?
// CHECK: Are {{'a' and 'b'|'b' and 'a'}} separate arrays
NEST scatter(int n, const int *to, double *a, const double *b) {
#pragma nu parallel
  for (int i = 0; i < n; i++)
    a[to[i]] += b[i];
}

// CHECK: Now:  It is left as written: it calls 'weight'
// CHECK: Does 'weight' only compute its result
NEST calls(int n, double *a) {
  for (int i = 0; i < n; i++)
    a[i] = weight(a[i]);
}

// The loop around it prints, and so is no candidate.
// CHECK: May the sum or product in 'sum' be taken in another order?
NEST sums(int n, const int *a) {
  for (int step = 1; step < 3; step++) {
    double sum = 0;
    for (int i = 0; i < n; i++)
      sum += a[i] * step;
    printf("%a\n", sum);
  }
}

// CHECK: Is every element that this loop reads from 'd' zero or greater?
NEST rows(int n, int **d) {
  for (int k = 0; k < n; k++)
#pragma nu parallel
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        if (d[i][j] > d[i][k] + d[k][j])
          d[i][j] = d[i][k] + d[k][j];
}

// A call that is pure in one loop may read what the loop around it writes.
extern double bias;
NEST biased(int n, double a[][n]) {
  for (int t = 0; t < 2; t++) {
    bias = a[t][0];
#pragma nu assume(pure(weight))
    for (int i = 0; i < n; i++)
      a[t][i] = weight(a[t][i]);
  }
}

// These need no fact, or no fact would help.
NEST product(int n, double c[n][n], double a[n][n], double b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
}

NEST recurrence(int n, double *a, const double *b) {
  for (int i = 1; i < n; i++)
    a[i] = a[i - 1] > 1 ? b[i] : a[i - 1] * b[i];
}

// REPORT: facts.c:24:3: remark: optimised: {{.*}}threads
// REPORT: facts.c:39:3: remark: optimised: {{.*}}threads
// REPORT: facts.c:55:3: remark: optimised: {{.*}}threads
// REPORT: facts.c:64:5: remark: optimised: {{.*}}threads
// REPORT: status 0

__attribute__((optnone)) int main(int argc, char **argv) {
  enum { Size = 1000, Side = 30 };
  static double a[2 * Size], b[Size];
  static int to[Size], *table[Side];
  for (int i = 0; i < Size; i++) {
    a[i] = b[i] = 1.0 / (i + 1);
    to[i] = i * 7 % Size;
    table[i % Side] = &to[i % Side * Side];
  }
  int fault = argc > 1 ? argv[1][0] : 0;
  to[1] = fault == 'r' ? to[0] : to[1];
  relation(Size, fault == 'n' ? 1 : Size, a);
  range(2, a);
  backwards(Size, -Size, a + Size);
  scatter(Size, to, a, b);
  calls(2 * Size, a);
  biased(Size, (double (*)[Size])a);
  rows(Side, table);
  sums(Size, to);
  for (int i = 0; i < 2 * Size; i++)
    printf("%a\n", a[i]);
  return 0;
}
