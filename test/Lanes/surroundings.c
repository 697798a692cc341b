// Iterations in lanes or on threads see the variables, the `errno` and the stack
// that the loop as written would.
//
// RUN: env WIDTHS=widest NU_FLAGS=-mllvm=-nu-force-lanes %same-as-clang
// RUN: nu-cc -O3 -mavx2 --nu-report -Xclang -llvm-verify-each -mllvm -nu-force-lanes -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s
// REQUIRES: x86_64

#include "../Hazards/Inputs/hazard.h"

#include <errno.h>
#include <setjmp.h>

static jmp_buf back;

__attribute__((noinline, noreturn)) static void stop(int at, double value) {
  printf("at %d with %a and errno %d\n", at, value, errno);
  longjmp(back, 1);
}

static double bend(double x) { return x / (2 + x * x) + 1 / (3 + x * x); }

NEST sameArm(int n, int scheme, const int *steps, double *a) {
  // CHECK: .c:[[@LINE+1]]:3: remark: optimised: 4 iterations
  for (int i = 0; i < n; i++) {
    double v = a[i];
    for (int k = 0; k < steps[i]; k++)
      if (scheme)
        v = (v + 1) / (2 + v * v);
      else
        v = (v - 1) / (4 + v * v);
    a[i] = bend(v);
  }
}

_Thread_local double scale;

NEST threadLocal(int n, double *a) {
  // CHECK: .c:[[@LINE+1]]:3: remark: optimised: 4 iterations of 'i' side by side{{$}}
  for (int i = 0; i < n; i++)
    a[i] = bend(bend(a[i])) * scale;
}

typedef double Pair __attribute__((vector_size(16)));

NEST carriedVectors(int n, double *a) {
  Pair sums = {0, 0}, squares = {0, 0};
  for (int i = 0; i < n; i++) {
    double v = bend(a[i]), w = bend(v);
    sums += (Pair){v, w};
    squares += (Pair){v * v, w * w};
  }
  printf("%a %a %a %a\n", sums[0], sums[1], squares[0], squares[1]);
}

NEST testsErrno(int n, double *restrict a) {
  errno = 0;
  // CHECK: .c:[[@LINE+1]]:3: remark: left as written: it uses 'errno'
  for (int i = 0; i < n; i++) {
    double x = log(a[i] + 0.99);
    a[i] = x / (2 + x * x) + 1 / (3 + x * x);
    if (errno)
      stop(i, 0);
  }
}

/// Lanes past the one that stops would set `errno`.
NEST stopsFirst(int n, double *restrict a, const double *restrict b) {
  double previous = -1;
  // CHECK: .c:[[@LINE+1]]:3: remark: optimised: 4 iterations
  for (int i = 0; i < n; i++) {
    double next = bend(bend(log(b[i])));
    if (b[i] == 7)
      stop(i, previous);
    a[i] = previous = next;
  }
}

NEST lateDivisor(int n, int *counts, const int *first, double *a) {
  for (int i = 0; i < n; i++) {
    counts[i] = 1 + (int)(10 * fabs(a[i]));
    a[i] = bend(bend(a[i])) + n / *first;
  }
}

NEST largeLocal(int n, double *a) {
  // CHECK: .c:[[@LINE+1]]:3: remark: left as written: its local arrays are too large to copy
  for (int i = 0; i < n; i++) {
    double table[600000];
    for (int k = 0; k < 5; k++)
      table[k * n] = bend(a[i] + k);
    a[i] = table[(i & 3) * n];
  }
}

__attribute__((noinline)) static void tryStops(int n, int mark) {
  double *b = doubles(n + 3);
  for (int i = 0; i < n; i++)
    b[i] = 2;
  b[mark] = 7, b[mark + 2] = -1;
  errno = 0;
  if (!setjmp(back))
    stopsFirst(n, doubles(n), b);
  if (!setjmp(back))
    testsErrno(n, doubles(n));
}

void test(int n) {
  scale = 2;
  TRY(sameArm(n, 0, subscripts(n), doubles(n)));
  TRY(sameArm(n, 1, subscripts(n), doubles(n)));
  TRY(threadLocal(n, doubles(n)));
  TRY(carriedVectors(n, doubles(n)));
  TRY(tryStops(n, n / 32 * 16));
  TRY(int *counts = ints(n + 1); counts[0] = 0;
      lateDivisor(n, counts, counts, doubles(n)));
  TRY(largeLocal(n, doubles(n)));
}
