// Stencils and recurrences get skewed tiles; passes over one array are fused.
//
// RUN: %nu-cc -O3 --target=x86_64-linux-gnu -march=x86-64-v4 -c %s -o %t.o --nu-report 2>&1 | FileCheck %s
// RUN: %same-as-clang

#include "../Hazards/Inputs/hazard.h"

#include <string.h>

NEST copiedBack(int steps, int ny, int nx, double *u, double *next) {
  // CHECK: [[@LINE+1]]:3: remark: optimised: tiled 't', 'y', 'x'; interleaved 'y'; vectorised 'x'; threads on 'y'
  for (int t = 0; t < steps; t++) {
    for (int y = 1; y < ny - 1; y++)
      for (int x = 1; x < nx - 1; x++)
        next[y * nx + x] = 0.3 * (u[(y - 1) * nx + x] + u[y * nx + x + 1] +
                                  u[(y + 1) * nx + x]);
    for (int cell = 0; cell < ny * nx; cell++)
      u[cell] = next[cell];
  }
}

NEST copiedByMemcpy(int steps, int n, float *u, float *next) {
  // CHECK: [[@LINE+1]]:3: remark: optimised: tiled 't', 'y', 'x'
  for (int t = 0; t < steps; t++) {
    for (int y = 1; y < n; y++)
      for (int x = 1; x < n; x++)
        next[y * n + x] = 0.5F * (u[(y - 1) * n + x] + u[y * n + x - 1]);
    memcpy(u, next, sizeof(float) * n * n);
  }
}

NEST inPlace(int steps, int n, double *u) {
  // CHECK: [[@LINE+1]]:3: remark: optimised: tiled 't', 'y', 'x'; vectorised 'y'; threads on 'y'
  for (int t = 0; t < steps; t++)
    for (int y = 1; y < n - 1; y++)
      for (int x = 1; x < n - 1; x++)
        u[y * n + x] = (u[(y - 1) * n + x + 1] + u[y * n + x - 1] +
                        u[(y + 1) * n + x - 1]) /
                       3;
}

NEST periodic(int n, const float *in, float *out) {
  // CHECK: [[@LINE+1]]:3: remark: optimised: {{.*}}vectorised 'x'
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++)
      out[y * n + x] = in[(y + 1) % n * n + (x + n - 1) % n] -
                       in[y * n + (x + 2 < n ? x + 2 : n - 1)];
}

NEST twoPasses(int n, const double *a, double *b, double *c) {
  // CHECK: [[@LINE+1]]:3: remark: schedule: i, i.2: fuse
  for (int i = 0; i < n; i++)
    b[i] = 2 * a[i];
  for (int i = 0; i < n; i++)
    c[i] = a[i] - b[i];
}

NEST insulated(int steps, int n, double *u, double *v) {
  // CHECK: [[@LINE+1]]:3: remark: schedule: t: align(2); {{.*}}t, y, x: tile
  for (int t = 0; t < steps; t++) {
    for (int y = 1; y < n - 1; y++)
      for (int x = 1; x < n - 1; x++)
        v[y * n + x] = 0.5 * (u[(y - 1) * n + x] + u[y * n + x + 1]);
    for (int y = 1; y < n - 1; y++) {
      v[y * n] = v[y * n + 1];
      v[y * n + n - 1] = v[y * n + n - 2];
    }
    for (int x = 0; x < n; x++)
      v[x] = v[n + x];
    v[2 * n + 2] += 0.1 * t;
    for (int y = 0; y < n; y++)
      for (int x = 0; x < n; x++)
        u[y * n + x] = v[y * n + x];
  }
}

NEST twoPlanes(int steps, int n, float *u) {
  // CHECK: [[@LINE+1]]:3: remark: optimised: tiled 't', 'x'
  for (int t = 0; t < steps; t++)
    for (int x = 1; x < n - 1; x++)
      u[(t + 1) % 2 * n + x] =
          0.5F * (u[t % 2 * n + x - 1] + u[t % 2 * n + x + 1]);
}

// Its rows stay whole, so that the recurrence stays in a register.
NEST sumsThenRecurrence(int steps, int n, double *u) {
  // CHECK: [[@LINE+1]]:3: remark: optimised: tiled 't', 'y';
  for (int t = 0; t < steps; t++)
    for (int y = 1; y < n - 1; y++) {
      for (int x = 1; x < n - 1; x++)
        u[y * n + x] += u[(y - 1) * n + x + 1] + u[(y + 1) * n + x];
      for (int x = 1; x < n - 1; x++)
        u[y * n + x] = (u[y * n + x] + u[y * n + x - 1]) / 4;
    }
}

void test(int n) {
  TRY(sumsThenRecurrence(37, n, doubles(n * n)));
  TRY(copiedBack(37, n, n + 500, doubles(n * (n + 500)),
                 doubles(n * (n + 500))));
  TRY(copiedBack(3, -n, -n, doubles(n * n), doubles(n * n)));
  TRY(copiedByMemcpy(37, n, floats(n * n), floats(n * n)));
  TRY(inPlace(37, n, doubles(n * n)));
  TRY(periodic(n, floats(n * n), floats(n * n)));
  TRY(twoPasses(n * n, doubles(n * n), doubles(n * n), doubles(n * n)));
  if (n > 2)
    TRY(insulated(37, n, doubles(n * n), doubles(n * n)));
  TRY(twoPlanes(150, n * n, floats(2 * n * n)));
}
