// Arrays with a pointer for each row are scheduled like others. Where rows meet
// each other, another array or their table, the original loops run.
//
// RUN: env WIDTHS=widest %same-as-clang
// RUN: nu-cc -O2 --nu-report %s -o %t 2>&1 | FileCheck %s
// RUN: env NU_STATS=1 NU_EAGER=1 %t apart 2>&1 | FileCheck %s --check-prefix=APART
// RUN: env NU_STATS=1 NU_EAGER=1 %t 2>&1 | FileCheck %s --check-prefix=SHARED
// APART: fallbacks=0
// SHARED: fallbacks={{[1-9]}}

#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define NEST static __attribute__((noinline)) void

NEST multiply(int n, double **a, double **b, double **c) {
  // CHECK: :[[#@LINE+1]]:3: remark: schedule: {{.*}}dmine{{.*}}stage(b)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j] / 64;
}

NEST diffuse(int n, double **a, double **b) {
  // CHECK: :[[#@LINE+1]]:3: remark: schedule: {{.*}}skew
  for (int t = 0; t < 5; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        b[i][j] = (a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1]) / 4;
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        a[i][j] = b[i][j];
  }
}

NEST eliminate(int n, int k, double **a) {
  const double *pivot = a[k];
  double *swapped = a[n - 1];
  if (k % 4 == 3)
    a[n - 1] = a[k], a[k] = swapped;
  // CHECK: :[[#@LINE+1]]:3: remark: optimised: {{.*}}threads on 'i'
  for (int i = k + 1; i < n; i++)
    for (int j = k + 1; j < n; j++)
      a[i][j] -= a[i][k] * pivot[j] / 8;
}

NEST rowSums(int n, double **a, double *sums) {
  // CHECK: :[[#@LINE+1]]:3: remark: optimised: {{.*}}vectorised 'i'
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      sums[i] += a[i][j];
}

NEST acrossRows(int n, double **a, double **b) {
#pragma nu vectorize(4)
  for (int i = 0; i < n; i++)
    for (int j = 1; j < n; j++)
      if (a[i][j] > 0)
        a[i][j] = a[i][j - 1] / 2 + b[j][i];
}

NEST column(int n, int k, double **a) {
  // CHECK: :[[#@LINE+1]]:3: remark: left as written: it takes too little from each row
  for (int i = 0; i < n; i++)
    a[i][k] /= 2;
}

enum { MaxSize = 75, Arrays = 3 };
enum Layout { Ascending, Scattered, Repeated, Overlapping, Aliased, Layouts };
static double cells[Arrays * MaxSize][MaxSize];
static double *tables[Arrays][MaxSize];

static double *place(enum Layout layout, int array, int row) {
  int position = array * MaxSize + row;
  switch (layout) {
  case Scattered:
    return cells[position * 7 % (Arrays * MaxSize)];
  case Repeated:
    return cells[position - (row == 5)];
  case Overlapping:
    return (double *)cells + position * 30;
  case Aliased:
    return cells[row == 3 ? row : position];
  default:
    return cells[position];
  }
}

static void run(enum Layout layout, int n) {
  uint64_t bits = 1;
  for (int i = 0; i < Arrays * MaxSize; i++) {
    tables[i / MaxSize][i % MaxSize] = place(layout, i / MaxSize, i % MaxSize);
    for (int j = 0; j < MaxSize; j++) {
      bits = bits * 6364136223846793005U + 1;
      cells[i][j] = (double)(int64_t)bits * 0x1p-63;
    }
  }
  double **a = tables[0], **b = tables[1], **c = tables[2];
  multiply(n, a, b, c);
  diffuse(n, a, b);
  rowSums(n, a, b[3]);
  acrossRows(n, c, a);
  for (int k = 0; k < n; k++) {
    column(n, k, c);
    if (k % 4 != 3 || layout >= Repeated)
      eliminate(n, k, c);
  }
  for (int i = 0; i < Arrays * MaxSize; i++)
    for (int j = 0; j < MaxSize; j++) {
      uint64_t cell = 0;
      memcpy(&cell, &cells[i][j], sizeof cell);
      bits = (bits ^ cell) * 0x9e3779b97f4a7c15U + (bits >> 32);
    }
  printf("%016llx\n", (unsigned long long)bits);
}

int main(int argc, char **argv) {
  for (int layout = 0; layout < (argc > 1 ? Repeated : Layouts); layout++)
    for (int n = 5; n <= MaxSize; n += 35)
      run(layout, n);
}
