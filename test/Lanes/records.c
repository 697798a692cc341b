// Steps over the same long records are interchanged, not just put in lanes.
//
// RUN: env WIDTHS=widest %same-as-clang
// RUN: nu-cc -O3 -mavx2 --nu-report -c %s -o %t.o 2>&1 | FileCheck %s
// REQUIRES: x86_64

#include "../Hazards/Inputs/hazard.h"

typedef struct {
  double x, y, u, v, mass;
} Body;

NEST swing(int steps, int n, Body *bodies) {
  // CHECK: .c:[[@LINE+1]]:3: remark: schedule: i, t: interchange
  for (int t = 0; t < steps; t++)
    for (int i = 0; i < n; i++) {
      bodies[i].u -= bodies[i].x * bodies[i].mass;
      bodies[i].v -= bodies[i].y * bodies[i].mass;
      bodies[i].x += 0.1 * bodies[i].u;
      bodies[i].y += 0.1 * bodies[i].v;
    }
}

void test(int n) { TRY(swing(9, n, (Body *)doubles(5 * n))); }
