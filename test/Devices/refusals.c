// What cannot be a kernel is refused alike on every target.
//
// RUN: not nu-cc -O2 -fno-caret-diagnostics -c %s -o %t.o 2>&1 | FileCheck %s
// RUN: not nu-cc --nu-target=cuda -fno-caret-diagnostics -c %s -o %t.o 2>&1 | FileCheck %s

#include <math.h>
#include <stdio.h>

void sequential(int n, double a[][64]) {
#pragma nu nuwork(8, 32)
  // CHECK: [[@LINE+1]]:3: error: cannot apply 'nuwork(8, 32)' to loop 'i'
  for (int i = 0; i < n; i++)
    for (int j = 1; j < 64; j++)
      // CHECK: [[@LINE+1]]:{{.*}} note: iteration (i=0, j=1) writes a[0][1], which iteration (i=0, j=2) reads afterwards
      a[i][j] += a[i][j - 1];
  // CHECK: note: 'nuwork(8)' instead would be legal
}

void shallow(int n, double *a) {
#pragma nu nuwork(8, 32)
  // CHECK: [[@LINE+1]]:3: note: the nest does not have 2 counted loops
  for (int i = 0; i < n; i++)
    a[i] = 0;
}

void crowded(int n, double a[][64]) {
#pragma nu nuwork(64, 64)
  // CHECK: [[@LINE+1]]:3: note: a group has between 1 and 1024 work-items
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 64; j++)
      a[i][j] = 0;
}

void prints(int n) {
#pragma nu nuwork(32)
  // CHECK: it calls 'printf'
  for (int i = 0; i < n; i++)
    printf("%d\n", i);
}

double opaque(double);

void callsHost(int n, double *a) {
#pragma nu nuwork(32) assume(pure(opaque))
  for (int i = 0; i < n; i++)
    // CHECK: [[@LINE+1]]:{{.*}} note: a kernel cannot call 'opaque'
    a[i] = opaque(a[i]);
}

void gather(int n, int *restrict at, double *restrict a, double *restrict b) {
#pragma nu nuwork(32)
  for (int i = 0; i < n; i++) {
    // CHECK: [[@LINE+1]]:{{.*}} note: this subscript of 'a' has no known bounds
    b[i] = a[at[i]];
    at[i] = i;
  }
}

void vectors(int n, double *a) {
#pragma nu nuwork(32) vectorize(4)
  // CHECK: [[@LINE+1]]:3: note: a kernel has no vector lanes
  for (int i = 0; i < n; i++)
    a[i] = 0;
}

void underThreads(int n, double a[][64]) {
#pragma nu parallel
  for (int i = 0; i < n; i++)
#pragma nu nuwork(32)
    // CHECK: note: loop 'j' is already parallel
    for (int j = 0; j < 64; j++)
      a[i][j] = 0;
}

void spoilt(int n, double a[][64][64]) {
#pragma nu interchange(1, 3, 2) nuwork(8, 8)
  // CHECK: [[@LINE+1]]:3: note: other steps put code between the loops of the grid
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 64; j++)
      for (int k = 0; k < 64; k++)
        a[i][j][k] = 0;
}

void largeScratch(int n, double *restrict row, double *restrict a) {
#pragma nu nuwork(32) expand(row)
  // CHECK: note: each work-item needs its own 'row', whose size is not a constant
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++)
      row[j] = a[i * n + j];
    for (int j = 0; j < n; j++)
      a[i * n + j] = row[n - 1 - j];
  }
}

void innerSum(int n, double a[][64], double *sum) {
#pragma nu nuwork(8, 32) reduce(sum)
  for (int i = 0; i < n; i++)
    // CHECK: [[@LINE+1]]:5: note: loop 'j' carries a reduction
    for (int j = 0; j < 64; j++)
      sum[i] += a[i][j];
}

static int depth(int n) { return n > 0 ? depth(n / 2) + depth(n / 3) : 1; }

void recursive(int n, int *a) {
#pragma nu nuwork(32)
  // CHECK: it calls 'depth'
  for (int i = 0; i < n; i++)
    a[i] = depth(i);
}

void stagesResult(int n, double *a) {
#pragma nu nuwork(32) stage(a)
  // CHECK: [[@LINE+1]]:3: note: in a kernel, 'stage' needs an affine, unconditional read of 'a' that the kernel's writes do not reach
  for (int i = 0; i < n; i++)
    a[i] *= 2;
}

void stagesWholeRow(int n, const double *x, double *a) {
#pragma nu nuwork(32) stage(x)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      // CHECK: [[@LINE+1]]:{{.*}} note: the part of 'x' that a group reads here has no constant size; 'stripmine'
      a[i] += x[j];
}

void stagesTooMuch(int n, const double *x, double *a) {
#pragma nu nuwork(1024) dmine(8) stage(x)
  // CHECK: [[@LINE+1]]:3: note: with 'x', a group's tiles take more than 48 KB
  for (int i = 0; i < n; i++)
    a[i] = x[i];
}
