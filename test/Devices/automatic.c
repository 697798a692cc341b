// What the auto-scheduler offloads, how it maps it, and why the rest stays.
//
// RUN: nu-cc -O2 --nu-target=opencl --nu-report -c %s -o %t.o 2>&1 | FileCheck %s
// RUN: %if opencl %{ env NU_EAGER=1 %same-on-device | FileCheck %s --check-prefix=RAN %}
// RAN: nu: launches={{[1-9][0-9][0-9]+}} to_device={{[1-9]}}
//
// RUN: %if opencl %{ %two-devices NU_EAGER=1 %t.nu | diff %t.expected - %}
//
// The schedules replay to the same object.
// RUN: rm -f %t.nus
// RUN: nu-cc -O2 --nu-target=opencl --nu-write-schedule=%t.nus -c %s -o %t.o
// RUN: nu-cc -O2 --nu-target=opencl --nu-schedule=%t.nus -c %s -o %t.replayed.o
// RUN: cmp %t.o %t.replayed.o

#include "../Hazards/Inputs/hazard.h"

NEST byColumns(int n, const float *a, float *b) {
  // CHECK: [[@LINE+1]]:3: remark: schedule: i, j: interchange; i: dmine(4); i, j: nuwork(4, 64)
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      b[i * n + j] = a[i * n + j] * 3;
}

NEST gemm(int n, float beta, const float *a, const float *b, float *c) {
  // CHECK: [[@LINE+1]]:3: remark: schedule: i: distribute{{.*}}; j.2: dmine(8); i.2: dmine(8); i.2, j.2: nuwork(16, 16); k: tile(8); k: stage(a); k: stage(b)
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++)
      c[i * n + j] *= beta;
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
  }
}

NEST columnSums(int n, const double *a, double *sums) {
  // CHECK: [[@LINE+1]]:3: remark: schedule: j, i: interchange; j: nuwork(256)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      sums[j] += a[i * n + j];
}

NEST jacobi(int n, double *a, double *b) {
  // CHECK: [[@LINE+1]]:3: remark: schedule: i: dmine(4); i, j: nuwork(4, 64); i.2: dmine(4); i.2, j.2: nuwork(4, 64)
  for (int t = 0; t < 3; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        b[i * n + j] = (a[(i - 1) * n + j] + a[i * n + j + 1]) / 3;
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        a[i * n + j] = (b[(i + 1) * n + j] + b[i * n + j - 1]) / 3;
  }
}

/// The host works on the arrays between the launches.
NEST eliminate(int n, double *a) {
  // CHECK: [[@LINE+1]]:3: remark: schedule: {{.*}}nuwork(4, 64)
  for (int k = 0; k < n; k++) {
    double pivot = a[k * n + k] += 4;
    for (int i = k + 1; i < n; i++)
      a[i * n + k] /= pivot;
    for (int i = k + 1; i < n; i++)
      for (int j = k + 1; j < n; j++)
        a[i * n + j] -= a[i * n + k] * a[k * n + j] / 64;
  }
}

NEST scratchRow(int n, double *row, double *a) {
  // CHECK: [[@LINE+1]]:3: remark: schedule: i: expand(row); {{.*}}nuwork(8, 32)
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++)
      row[j] = a[i * n + j] * 2;
    for (int j = 0; j < n; j++)
      a[i * n + j] = row[n - 1 - j];
  }
}

NEST roots(int n, double *a) {
  // CHECK: [[@LINE+1]]:3: remark: schedule: i: nuwork(256)
  for (int i = 0; i < n; i++)
    a[i] = sqrt(a[i] + 1);
}

NEST gather(int n, const int *restrict at, const double *restrict a,
            double *restrict b) {
  for (int i = 0; i < n; i++)
    // CHECK: [[@LINE+1]]:{{.*}} not offloaded: this subscript of 'a' has no known bounds
    b[i] = a[at[i]];
}

NEST rarely(int n, const double *a, double *b) {
  // CHECK: [[@LINE+1]]:3: remark: schedule: i: nuwork(256)
  for (int i = 0; i < n; i++)
    if (a[i] > 2)
      b[i] = a[i];
}

NEST rowSums(int n, const float *a, const float *x, float *y) {
  // CHECK: [[@LINE+1]]:3: remark: schedule: i: nuwork(128); j: tile(16); j: stage(a); j: stage(x)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      y[i] += a[i * n + j] * x[j];
}

NEST pairs(int n, const float *x, float *force) {
  // CHECK: [[@LINE+1]]:3: remark: schedule: i: nuwork(128); j: tile(128); j: stage(x)
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int j = 0; j < n; j++)
      sum += (x[j] - x[i]) / (x[j] * x[j] + 1);
    force[i] = sum;
  }
}

/// The first values of `t` never reach memory.
NEST temporary(int n, const double *a, double *t, double *b) {
  // CHECK: [[@LINE+1]]:3: remark: schedule: {{.*}}propagate(t){{.*}}eliminate(t){{.*}}nuwork(256)
  for (int i = 0; i < n; i++)
    t[i] = 2;
  for (int i = 0; i < n; i++)
    b[i] = t[n - 1 - i] + a[i];
  for (int i = 0; i < n; i++)
    t[i] = b[n - 1 - i] * 3;
}

/// Only the last row of `t` does.
NEST handOn(int n, const double *a, double *t, double *b) {
  // CHECK: [[@LINE+1]]:3: remark: schedule: {{.*}}substitute(t){{.*}}trim(t){{.*}}nuwork
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++)
      t[j] = a[i * n + j] * 2;
    for (int j = 0; j < n; j++)
      b[i * n + j] = t[n - 1 - j];
  }
}

NEST total(int n, const int *a, long *result) {
  long sum = 0;
  // CHECK: [[@LINE+1]]:3: remark: schedule: i: reduce(sum); i: tile(256); i.tile: nuwork(128)
  for (int i = 0; i < n; i++)
    sum += a[i];
  *result = sum;
}

NEST largestChange(int n, const double *a, double *b, double *result) {
  double most = 0;
  // CHECK: [[@LINE+1]]:3: remark: schedule: {{.*}}reduce(most){{.*}}nuwork
  for (int i = 1; i < n; i++)
    for (int j = 0; j < n; j++) {
      b[i * n + j] = (a[(i - 1) * n + j] + a[i * n + j]) / 3;
      most = fmax(most, fabs(b[i * n + j] - a[i * n + j]));
    }
  *result = most;
}

NEST relax(int n, double *a) {
  // CHECK: [[@LINE+1]]:3: remark: schedule: {{.*}}skew{{.*}}nuwork
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
      a[i * n + j] = (a[(i - 1) * n + j + 1] + a[i * n + j - 1]) / 3;
}

NEST factorize(int n, double *a) {
  // CHECK: [[@LINE+1]]:3: remark: schedule: {{.*}}tile(48, 0){{.*}}stage(a)
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < i; j++) {
      for (int k = 0; k < j; k++)
        a[i * n + j] -= a[i * n + k] * a[k * n + j];
      a[i * n + j] /= a[j * n + j] + 500;
    }
    for (int j = i; j < n; j++)
      for (int k = 0; k < i; k++)
        a[i * n + j] -= a[i * n + k] * a[k * n + j];
  }
}

void test(int n) {
  TRY(byColumns(n, floats(n * n), floats(n * n)));
  TRY(gemm(n, 0.5F, floats(n * n), floats(n * n), floats(n * n)));
  TRY(columnSums(n, doubles(n * n), doubles(n)));
  TRY(jacobi(n, doubles(n * n), doubles(n * n)));
  TRY(eliminate(n, doubles(n * n)));
  TRY(scratchRow(n, doubles(n), doubles(n * n)));
  TRY(roots(n, doubles(n)));
  TRY(gather(n, subscripts(n), doubles(SubscriptLimit), doubles(n)));
  TRY(rarely(n, doubles(n), forbidden()));
  TRY(rarely(n, doubles(n), doubles(n)));
  TRY(rowSums(n, floats(n * n), floats(n), floats(n)));
  TRY(pairs(n, floats(n), floats(n)));
  TRY(temporary(n, doubles(n), doubles(n), doubles(n)));
  TRY(handOn(n, doubles(n * n), doubles(n), doubles(n * n)));
  TRY(total(n * n, ints(n * n), bytes(8)));
  TRY(largestChange(n, doubles(n * n), doubles(n * n), doubles(1)));
  TRY(relax(n, doubles(n * n)));
  TRY(factorize(n, doubles(n * n)));
}
