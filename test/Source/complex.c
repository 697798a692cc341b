// Complex arithmetic gives clang's bits. GCC would fuse these products on a
// machine with FMA, even under -ffp-contract=off.

// DEFINE: %{flags} = -O2 -march=native -ffp-contract=off
// RUN: clang-22 %{flags} %s -lm -o %t && %t > %t.expected
// RUN: env LEVEL=-O3 %through-source %{flags} %s -o %t && %t | diff %t.expected -
// RUN: env EMIT=fortran LEVEL=-O3 %through-source %{flags} %s -o %t && %t | diff %t.expected -

#include <complex.h>
#include <math.h>
#include <stdio.h>

enum { Count = 64 };
double complex wide[Count], other[Count];
float complex narrow[Count];
double turns[2 * Count], gains[2 * Count];

void mix(double *restrict a, const double *restrict b) {
  for (int i = 0; i < 2 * Count; i += 2) {
    a[i] = b[i] * b[i] - a[i];
    a[i + 1] = b[i + 1] * b[i + 1] + a[i + 1];
  }
}

static void show(const void *cells, size_t bytes) {
  unsigned long hash = 0;
  for (size_t i = 0; i < bytes; i++)
    hash = 33 * hash + ((const unsigned char *)cells)[i];
  printf("%lx\n", hash);
}

int main(void) {
  for (int i = 0; i < Count; i++) {
    wide[i] = __builtin_complex(1.0 / (i + 3), 0.7 * i);
    other[i] = __builtin_complex(0.3 * i, 1.0 / (i + 7));
    narrow[i] = (float complex)wide[i];
  }
  for (int i = 0; i < 2 * Count; i++)
    turns[i] = gains[i] = 1.0 / (i + 3);
  mix(turns, gains);
  // Only the library gets an infinity from this product.
  wide[5] = __builtin_complex((double)INFINITY, (double)NAN);
  for (int i = 0; i < Count; i++)
    wide[i] *= other[i];
  printf("%d\n", isinf(creal(wide[5])));
  wide[5] = 1;
  for (int i = 0; i < Count; i++)
    wide[i] /= other[i] + 1;
  for (int i = 1; i < Count; i++)
    narrow[i] = narrow[i] * narrow[i] / narrow[i - 1];
  wide[0] = cexp(wide[1]) + cabs(wide[2]);
  narrow[0] = csqrtf(narrow[1]) + cabsf(narrow[2]);
  show(turns, sizeof turns);
  show(wide, sizeof wide);
  show(narrow, sizeof narrow);
}
