// A rare branch fires for the same iteration as in the loop as written, and
// finds memory as that would have left it.
//
// RUN: %same-as-clang
// RUN: nu-cc -O3 -mavx2 --nu-report -c %s -o %t.o 2>&1 | FileCheck %s
// REQUIRES: x86_64

#include "../Hazards/Inputs/hazard.h"

#include <setjmp.h>

static jmp_buf back;

__attribute__((noinline, noreturn)) static void fail(int at) {
  printf("failed at %d\n", at);
  longjmp(back, 1);
}

static double refine(double x) {
  x = x / (2 + x * x) + sqrt(2 + x);
  return x > 1.2 ? x / (1 + x) : x / (3 - x);
}

NEST warn(int n, double *a, double *b) {
  // CHECK: .c:[[@LINE+1]]:3: remark: optimised: 4 iterations of 'i' side by side{{$}}
  for (int i = 0; i < n; i++) {
    a[i] = refine(a[i]);
    if (b[i] > 0.95)
      printf("%d: %a %a\n", i, a[i], a[n - 1]);
    b[i] = refine(a[i] - b[i] * b[i]);
    if (b[i] < 0.45)
      printf("%d again\n", i);
  }
}

/// `a` may be shorter than `n`, if it ends in a 9.
NEST stopAtMark(int n, double *a, double *b) {
  // CHECK: .c:[[@LINE+1]]:3: remark: optimised: 4 iterations of 'i' side by side{{$}}
  for (int i = 0; i < n; i++) {
    b[i] = refine(refine(a[i])) + b[i];
    if (a[i] == 9)
      fail(i);
  }
}

__attribute__((noinline)) static void tryMark(int n, int length, int mark) {
  double *a = doubles(length + 1), *b = doubles(length + 1);
  a[mark] = 9;
  if (!setjmp(back))
    stopAtMark(n, a, b);
}

void test(int n) {
  TRY(warn(n, doubles(n), doubles(n)));
  TRY(tryMark(n, n, n));
  TRY(tryMark(n, n, n * 2 / 3));
  TRY(tryMark(n + 5000, n, n));
}
