// Each lane gets its own scratch, unless an iteration reads what an earlier one
// left there. The last iteration's values remain.
//
// RUN: env NU_FLAGS=-mllvm=-nu-force-lanes %same-as-clang
// RUN: nu-cc -O3 -mavx2 --nu-report -mllvm -nu-force-lanes %s %S/../Inputs/buffers.c -lm -o %t 2>&1 \
// RUN:   | FileCheck %s
// RUN: env NU_EAGER=1 NU_STATS=1 %t 101 2>&1 | FileCheck %s --check-prefix=STATS
// REQUIRES: avx2

#include "../Hazards/Inputs/hazard.h"

enum { Fields = 5, Length = 20 };
static double shared[Length][Fields];

#define FORWARD(f)                                                             \
  work[k][f] = line[k][f] / (3 + work[k - 1][((f) + 1) % Fields] *             \
                                     work[k - 1][((f) + 1) % Fields]);
#define BACK(f)                                                                \
  line[k][f] = work[k][f] / (2 + fabs(line[k + 1][((f) + 2) % Fields]));

static void solve(int first, int m, double line[][Fields],
                  double work[][Fields]) {
  for (int f = 0; f < Fields; f++)
    work[0][f] = line[0][f];
  for (int k = first; k < m; k++) {
    FORWARD(0) FORWARD(1) FORWARD(2) FORWARD(3) FORWARD(4);
  }
  for (int k = m - 2; k >= 0; k--) {
    BACK(0) BACK(1) BACK(2) BACK(3) BACK(4);
  }
}

NEST throughHeap(int n, int first, int m, double lines[][Length][Fields],
                 double work[][Fields]) {
  // CHECK: .c:[[@LINE+1]]:3: remark: optimised: 4 iterations of 'i' side by side; private scratch; threads
  for (int i = 0; i < n; i++)
    solve(first, m, lines[i], work);
}

NEST throughGlobal(int n, int m, double lines[][Length][Fields]) {
  // CHECK: .c:[[@LINE+1]]:3: remark: optimised: 4 iterations of 'i' side by side; private scratch; threads
  for (int i = 0; i < n; i++)
    solve(1, m, lines[i], shared);
  printf("%a\n", shared[3][1]);
}

static void *lines(int count) { return doubles(count * Length * Fields); }

void test(int n) {
  TRY(throughHeap(n, 1, Length, lines(n), lines(1)));
  TRY(throughHeap(n, 1, 1, lines(n), lines(1)));
  TRY(throughGlobal(n, 13, lines(n)));
  // A cell that is never written, and scratch among the lines.
  // STATS: launches=2
  TRY(throughHeap(n, 2, Length, lines(n), lines(1)));
  TRY(void *all = lines(n + 1); throughHeap(n, 1, Length, all, all));
}
