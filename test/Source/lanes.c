// Lanes take the shape from which GCC makes good vectors.

// RUN: nu-cc -O3 --target=x86_64-linux-gnu -march=x86-64-v4 --emit=c %s | FileCheck %s
// RUN: clang-22 -O1 -ffp-contract=off %s -lm -o %t.host && %t.host > %t.expected
// RUN: %through-source -O2 -ffp-contract=off %s -o %t && %t | diff %t.expected -

#include <math.h>
#include <stdio.h>

enum { Rows = 37, Columns = 203 };

// The narrowest cells fill a register.
// CHECK-LABEL: static bool brighten_nu({{.*}} {
// CHECK: lane < 64;
__attribute__((noinline)) void brighten(int n, const unsigned char *in,
                                        unsigned char *out) {
  for (int i = 0; i < n; i++)
    out[i] = 15 * sqrtf(in[i]);
}

// Whether to gather from many rows is left to the compiler.
// CHECK-LABEL: static bool total_nu({{.*}} {
// CHECK: for (int64_t j = 0; j < columns; j++) {
// CHECK-NEXT: for (int32_t lane = 0; lane < 4; lane++) {
__attribute__((noinline)) void total(int rows, int columns,
                                     const unsigned char *a, double *sums) {
#pragma nu vectorize(4)
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++)
      sums[i] += a[i * columns + j] / 7.0;
}

// An empty remainder is left out.
// CHECK-LABEL: static bool assemble_nu({{.*}} {
// CHECK-NOT: k = 8; k < 8
void assemble(int n, const unsigned char *bytes, unsigned long *words) {
  for (int i = 0; i < n; i++) {
    unsigned long word = 0;
    for (int k = 0; k < 8; k++)
      word |= (unsigned long)bytes[8 * i + k] << 8 * k;
    words[i] = word;
  }
}

int main(void) {
  static unsigned char in[Rows * Columns], out[Rows * Columns];
  static double sums[Rows];
  for (int i = 0; i < Rows * Columns; i++)
    in[i] = i * 41 % 251;
  brighten(Rows * Columns, in, out);
  total(Rows, Columns, out, sums);
  for (int i = 0; i < Rows; i++)
    printf("%a\n", sums[i]);
}
