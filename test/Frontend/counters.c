// Counters at file scope, `assert` and `exit` do not keep a nest from Nu.
//
// RUN: env WIDTHS=widest %same-as-clang
// RUN: nu-cc -O2 --nu-report -S %s -o %t.s 2>&1 | FileCheck %s

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

enum { Size = 40 };
static double a[Size][Size], b[Size][Size], c[Size][Size];
int i, j, k;

static double *at(double m[][Size], int row, int column) {
  assert(row < Size && column < Size);
  return &m[row][column];
}

__attribute__((noinline)) static void multiply(int m, int n) {
  // CHECK: :[[#@LINE+1]]:3: remark: optimised: {{.*}}vectorised 'j'
  for (i = 0; i < m; i++)
    for (j = 0; j < n; j++)
      for (k = 0; k < n; k++)
        *at(c, i, j) += *at(a, i, k) * *at(b, k, j);
}

static void show(void) {
  printf("%d %d %d", i, j, k);
  for (int row = 0; row < Size; row++)
    printf(" %a %a", c[row][row], c[Size - 1 - row][row]);
  puts("");
}

__attribute__((noinline)) static void triangle(int n, int last) {
  // CHECK: :[[#@LINE+1]]:3: remark: optimised:
  for (j = 0; j < n; j++)
    for (i = j; i < n; i++) {
      if (i + j == last)
        exit(0);
      c[i][j] += a[i][j];
    }
}

int main(void) {
  for (int row = 0; row < Size; row++)
    for (int column = 0; column < Size; column++)
      a[row][column] = b[column][row] = 1. / (row + 2 * column + 1);
  for (int m = 0; m <= Size; m += Size / 2)
    for (int n = 0; n <= Size; n += Size / 2) {
      i = j = k = -1;
      multiply(m, n);
      show();
      triangle(n, -1);
      show();
    }
  atexit(show);
  triangle(Size, Size + 3);
  return 1;
}
