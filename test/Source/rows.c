// Rows behind pointers are checked as in Nu's own code, and lanes may each have
// their own. Fortran also takes `printf` and a table of strings.

// RUN: clang-22 -O1 -ffp-contract=off %s -o %t.host && %t.host > %t.expected
// RUN: %through-source -O2 -ffp-contract=off %s -o %t && %t | diff %t.expected -
// RUN: FileCheck %s < %t.c
// RUN: env EMIT=fortran %through-source -O2 -ffp-contract=off %s -o %t
// RUN: %t | diff %t.expected -
// CHECK: static bool accumulate_nu({{.*}} {
// CHECK: nu_rows_are_apart(
// CHECK: for (int64_t row = 0; row < 4; row++) {

#include <stdio.h>

enum { Rows = 37, Columns = 29 };
static double cells[Rows][Columns], *table[Rows];
static const char *const cases[] = {"apart", "shared"};

__attribute__((noinline)) void accumulate(int rows, int columns, double **a) {
#pragma nu vectorize(4)
  for (int i = 0; i < rows; i++)
    for (int j = 1; j < columns; j++)
      a[i][j] = a[i][j] / 2 + a[i][j - 1];
}

int main(void) {
  for (int shares = 0; shares < 2; shares++) {
    for (int i = 0; i < Rows; i++) {
      table[i] = cells[(shares ? i / 2 : i) * 5 % Rows];
      for (int j = 0; j < Columns; j++)
        cells[i][j] = (i * j) % 7;
    }
    accumulate(Rows, Columns, table);
    printf("%s\n", cases[shares]);
    for (int i = 0; i < Rows; i++)
      printf("%d %ld\n", -i, (long)(cells[i][Columns - 1] * 1024));
  }
}
