// A test that ends the program, right after an inner loop.

// RUN: nu-cc -O2 %s -o %t && %t && not %t wrong

#include <stdlib.h>

enum { Size = 64 };

void check(int n, const float *a, const float *sums) {
  for (int i = 0; i < n; ++i) {
    float sum = 0;
    for (int k = 0; k < n; ++k)
      sum += a[i * n + k];
    if (sums[i] != sum)
      exit(1);
  }
}

int main(int argc, char **argv) {
  static float a[Size * Size], sums[Size];
  a[5 * Size + 3] = (float)argc;
  sums[5] = 1;
  check(Size, a, sums);
}
