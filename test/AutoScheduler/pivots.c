// Nests that depend on a moving row or column are cut at it.
//
// RUN: %nu-cc -O3 --target=x86_64-linux-gnu -march=x86-64-v4 -c %s -o %t.o --nu-report 2>&1 | FileCheck %s
// RUN: %same-as-clang

#include "../Hazards/Inputs/hazard.h"

NEST eliminate(int n, double *a) {
  // CHECK: [[@LINE+2]]:3: remark: optimised: tiled 'k'{{.*}} interleaved 'i'; vectorised {{.*}}'j'
  // CHECK: schedule: {{.*}} i: split(k.tile, 48, 48)
  for (int k = 0; k < n; k++)
    for (int i = k + 1; i < n; i++) {
      double factor = a[i * n + k] / (a[k * n + k] + n);
      a[i * n + k] = factor;
      for (int j = k + 1; j < n; j++)
        a[i * n + j] -= factor * a[k * n + j];
    }
}

NEST substitute(int n, const double *lower, double *x) {
  // CHECK: [[@LINE+1]]:3: remark: optimised: tiled 'j'{{.*}}vectorised 'i'
  for (int i = 0; i < n; i++) {
    double rest = x[i];
    for (int j = 0; j < i; j++)
      rest -= lower[i * n + j] * x[j];
    x[i] = rest / n;
  }
}

NEST shorten(int n, int *path) {
  // CHECK: [[@LINE+2]]:3: remark: optimised: {{.*}}vectorised 'j'; threads on 'i'
  // CHECK: schedule: i: split(k, 1, 1); i: split(k, 1, 0)
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) {
        int detour = (path[i * n + k] + path[k * n + j]) / 2;
        if (detour < path[i * n + j])
          path[i * n + j] = detour;
      }
}

NEST byRows(int n, int m, double *v) {
  // CHECK: [[@LINE+1]]:3: remark: schedule: j, i: interchange
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < i; j++) {
      double dot = 0;
      for (int k = 0; k < m; k++)
        dot += v[i * m + k] * v[j * m + k];
      for (int k = 0; k < m; k++)
        v[i * m + k] -= 0.01 * dot * v[j * m + k];
    }
    for (int k = 0; k < m; k++)
      v[i * m + k] /= 2;
  }
}

NEST manySides(int n, int m, const double *l, double *x) {
  // CHECK: [[@LINE+1]]:3: remark: optimised: {{.*}}packed 'x'
  for (int side = 0; side < m; side++)
    for (int i = 0; i < n; i++) {
      for (int k = 0; k < i; k++)
        x[i * m + side] -= 0.01 * l[i * n + k] * x[k * m + side];
      x[i * m + side] /= 3;
    }
}

void test(int n) {
  TRY(eliminate(n, doubles(n * n)));
  TRY(substitute(n, doubles(n * n), doubles(n)));
  TRY(shorten(n, ints(n * n)));
  TRY(byRows(n, 45, doubles(n * 45)));
  TRY(manySides(n, 53, doubles(n * n), doubles(n * 53)));
}
