// Threads take the outer loop and lanes the inner one, which counts from the
// outer index. A schedule file replays both.
//
// RUN: env WIDTHS=widest %same-as-clang
// RUN: rm -f %t.nus
// RUN: nu-cc -O3 -mavx2 --nu-write-schedule=%t.nus -c %s -o %t.o
// RUN: FileCheck %s < %t.nus
// RUN: nu-cc -O3 -mavx2 --nu-auto=off --nu-schedule=%t.nus -c %s -o %t.again.o
// RUN: llvm-strip -x %t.o %t.again.o && cmp %t.o %t.again.o
//
// RUN: printf 'nu-schedule 1\nnest nested.c:30 in chained\n iterations: side by side\n' > %t.nus
// RUN: not nu-cc -O3 --nu-schedule=%t.nus -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=REFUSED
// RUN: echo 'i: parallel' >> %t.nus
// RUN: not nu-cc -O3 --nu-schedule=%t.nus -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=STEPS
// REQUIRES: x86_64

#include "../Hazards/Inputs/hazard.h"

// CHECK: in pairs
// CHECK-NEXT: iterations: side by side
NEST pairs(int n, int m, double *a, const double *b) {
  for (int i = 2; i < n; i += 2)
    if (b[0] < 2)
      for (int j = i; j < i + 2; j++)
        for (int k = 0; k < m; k++)
          a[(i - 2) * (n + 2) + j] += ((j & 3) + b[(2 * i * n + j) * m + k]) *
                                      (1 - a[i * (n + 2) + j + 1] * 0.7);
}
NEST chained(int n, double *a) {
  for (int i = 0; i < n; i++)
    printf("%a\n", a[i]);
}
// REFUSED: .nus:2:1: error: cannot schedule the nest at nested.c:30 in chained
// REFUSED: note: {{.*}}it calls 'printf'
// STEPS: .nus:4:1: error: 'iterations: side by side' is for one nest without steps

void test(int n) {
  TRY(pairs(n, 3, doubles((n + 2) * (n + 2)), doubles(6 * (n + 1) * (n + 1))));
}
