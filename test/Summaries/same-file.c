// Nests are fused across a call of the file's own, if the call can wait.
//
// RUN: %nu-cc -O3 -c %s -o %t.o --nu-report 2>&1 | FileCheck %s --implicit-check-not=fused
// RUN: env WIDTHS=widest %same-as-clang
// RUN: env NU_STATS=2 %t.nu 263 2>&1 >/dev/null | sort -t: -k2n | FileCheck %s --check-prefix=STATS --implicit-check-not=remark

#include "../Hazards/Inputs/hazard.h"

#include <string.h>

#define HELPER static __attribute__((noinline))
#define FIRST                                                                  \
  for (int i = 0; i < n; i++)                                                  \
  b[i] = a[i] + 0.5 * b[i]
#define SECOND                                                                 \
  for (int i = 0; i < n; i++)                                                  \
  c[i] = a[i] * b[i] + c[i]

HELPER void wrap(int n, int width, double *u) {
  for (int j = 0; j < width; j++)
    u[j] = u[n - width + j];
  memset(u + n, 0, sizeof *u);
}

NEST withHalo(int n, const double *a, double *b, double *c, int m, double *u) {
  // CHECK: [[@LINE+3]]:3: remark: optimised: 2 nests are fused whenever 'wrap' can wait
  // STATS-DAG: [[@LINE+2]]:3: remark: ran as written 2 times: a call between its nests may touch 'b'
  // STATS-DAG: [[@LINE+1]]:3: remark: ran as written 1 time: a call between its nests may touch 'a'
  FIRST;
  wrap(m, 2, u);
  SECOND;
}

typedef struct {
  int size;
  double *cells;
} Line;

static double totals[4];

HELPER double sample(const Line *line, int slot) {
  return totals[slot] += line->cells[line->size - 1];
}

__attribute__((noinline)) double withResult(int n, const double *a, double *b,
                                            double *c, const Line *line,
                                            int slot) {
  // CHECK: [[@LINE+2]]:3: remark: optimised: 2 nests are fused whenever 'sample' can wait
  // STATS-DAG: [[@LINE+1]]:3: remark: ran as written 1 time: a call between its nests may touch 'c'
  FIRST;
  double sampled = 2 * sample(line, slot & 3);
  SECOND;
  return sampled;
}

static int isCounting, count;
HELPER void tick(int by) { count += by; }

NEST underCondition(int n, const double *a, double *b, double *c) {
  // CHECK: [[@LINE+1]]:3: remark: optimised: 2 nests are fused whenever 'tick' can wait
  FIRST;
  if (isCounting)
    tick(n);
  SECOND;
}

HELPER void shorten(int *size) { *size /= 2; }

// The call changes the bound of the second nest.
NEST withBound(const int *size, int *other, const double *a, double *b,
               double *c) {
  for (int i = 0; i < *size; i++)
    b[i] = a[i] + 0.5 * b[i];
  // CHECK: [[@LINE-2]]:3: remark: optimised: 2 nests are fused whenever 'shorten' can wait
  // STATS-DAG: [[@LINE-3]]:3: remark: ran as written 1 time: a call between its nests may touch 'size'
  shorten(other);
  for (int i = 0; i < *size; i++)
    c[i] = a[i] * b[i] + c[i];
}

NEST needsResult(int n, const double *a, double *b, double *c,
                 const Line *line) {
  FIRST;
  double scale = sample(line, 0);
  for (int i = 0; i < n; i++)
    c[i] = scale * b[i];
}

HELPER void stopAbove(int n) {
  if (n > 1000000)
    exit(1);
}

NEST mayNotReturn(int n, const double *a, double *b, double *c) {
  FIRST;
  stopAbove(n);
  SECOND;
}

void test(int n) {
  int size = n * n + 4;
  double *a, *b, *c;
#define ARRAYS a = doubles(size), b = doubles(size), c = doubles(size)
  TRY(ARRAYS; withHalo(size, a, b, c, 9, doubles(10)));
  TRY(ARRAYS; withHalo(size, a, b, c, 3, b));
  TRY(ARRAYS; withHalo(size, a, b, c, 3, a));
  // By one cell, and by none.
  TRY(ARRAYS; withHalo(size - 3, a, b + 3, c, 3, b));
  TRY(ARRAYS; withHalo(size - 4, a, b + 4, c, 3, b));
  TRY(ARRAYS; *doubles(1) = withResult(size, a, b, c, &(Line){size, a}, n));
  TRY(ARRAYS; *doubles(1) = withResult(size, a, b, c, &(Line){size, c}, n));
  for (isCounting = 0; isCounting < 2; isCounting++)
    TRY(ARRAYS; underCondition(size, a, b, c); *ints(1) = count);
  TRY(ARRAYS; int *sizes = ints(2); sizes[0] = sizes[1] = size;
      withBound(sizes, sizes + 1, a, b, c); withBound(sizes, sizes, a, b, c));
  TRY(ARRAYS; needsResult(size, a, b, c, &(Line){size, b}));
  TRY(ARRAYS; mayNotReturn(size, a, b, c));
}
