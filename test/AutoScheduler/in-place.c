// An array may be both input and output, if each cell is read before it is
// written. Other nests fall back on such a call, and say why.
//
// RUN: %same-as-clang
// RUN: %nu-cc -O3 -march=native %s %S/../Inputs/buffers.c -lm -o %t.exe
// RUN: env NU_STATS=2 %t.exe 263 2>&1 >/dev/null | sort -t: -k2n \
// RUN:   | FileCheck %s --implicit-check-not=remark
// CHECK: fallbacks=7{{ }}

#include "../Hazards/Inputs/hazard.h"

// Only the call with a shifted output falls back.
NEST combine(int n, const double *x, const double *y, double *w) {
  // CHECK: in-place.c:[[@LINE+1]]:3: remark: ran as written 1 time: 'x' and 'w' overlap
  for (int i = 0; i < n; i++)
    w[i] = 0.5 * x[i] + y[i] / 3;
}

NEST normalize(int n, const float *in, float *out) {
  for (int i = 0; i < n; i++) {
    float sum = 1;
    for (int j = 0; j < n; j++)
      sum += in[i * n + j] * in[i * n + j];
    for (int j = 0; j < n; j++)
      out[i * n + j] = in[i * n + j] / sum;
  }
}

typedef struct {
  double re, im;
} Pair;

NEST square(int n, const Pair *in, Pair *out) {
  for (int i = 0; i < n; i++) {
    double re = in[i].re, im = in[i].im, size = sqrt(re * re + im * im);
    out[i].re = (re * re - im * im) / size;
    out[i].im = 2 * re * im / size;
  }
}

NEST readsAgain(int n, const double *a, double *b, double *c) {
  // CHECK: [[@LINE+1]]:3: remark: ran as written 2 times: 'a' and 'b' overlap
  for (int i = 0; i < n; i++) {
    b[i] = a[i] / 3;
    c[i] = a[i] / 7;
  }
}

NEST looksBack(int n, const double *a, double *b) {
  // CHECK: [[@LINE+1]]:3: remark: ran as written 1 time: 'a' and 'b' overlap
  for (int i = 1; i < n; i++)
    b[i] = (a[i - 1] + a[i]) / 3;
}

// The source reads each cell in time, but threads would not.
NEST looksAhead(int n, const double *a, double *b) {
  // CHECK: [[@LINE+1]]:3: remark: ran as written 1 time: 'a' and 'b' overlap
  for (int i = 0; i < n - 1; i++)
    b[i] = (a[i + 1] + a[i]) / 3;
}

// A schedule may do without `t`, and read `a` after `b` has been written.
NEST forwarded(int n, const double *a, double *b, double *t) {
  // CHECK: [[@LINE+1]]:3: remark: ran as written 1 time: '{{[ab]}}' and '{{[ab]}}' overlap
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++)
      t[j] = a[i * n + j];
    for (int j = 0; j < n; j++)
      b[i * n + j] = t[n - 1 - j] / 3;
  }
}

NEST otherRows(int n, int stride, const double *a, double *b) {
  // CHECK: [[@LINE+1]]:3: remark: ran as written 1 time: 'a' and 'b' overlap
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      b[i * stride + j] = a[i * n + j] / 3;
}

void test(int n) {
  int size = n * n;
  double *a;
  TRY(a = doubles(size), combine(size, a, doubles(size), a));
  TRY(a = doubles(size), combine(size, doubles(size), a, a));
  TRY(a = doubles(size), combine(size, a, a, a));
  TRY(a = doubles(size + 1), combine(size, a, doubles(size), a + 1));
  TRY(float *rows = floats(size); normalize(n, rows, rows));
  TRY(a = doubles(2 * size), square(size, (Pair *)a, (Pair *)a));
  TRY(a = doubles(size), readsAgain(size, a, a, doubles(size)));
  TRY(a = doubles(size), readsAgain(size, a, doubles(size), a));
  TRY(a = doubles(size), readsAgain(size, a, a, doubles(size)));
  TRY(a = doubles(size), looksBack(size, a, a));
  TRY(a = doubles(size), looksAhead(size, a, a));
  TRY(a = doubles(size), forwarded(n, a, a, doubles(n)));
  TRY(a = doubles(size + n), otherRows(n, n + 1, a, a));
}
