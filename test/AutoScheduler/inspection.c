// Subscripts that depend on data get their bounds at run time.
//
// RUN: %nu-cc -O3 --target=x86_64-linux-gnu -march=x86-64-v4 -c %s -o %t.o --nu-report 2>&1 | FileCheck %s
// RUN: %same-as-clang
//
// Only the call whose output lies among its inputs falls back.
// RUN: %nu-cc -O3 %s %S/../Inputs/buffers.c -o %t.exe
// RUN: env NU_STATS=1 %t.exe 263 2>&1 | FileCheck %s --check-prefix=STATS
// STATS: fallbacks=1{{ }}

#include "../Hazards/Inputs/hazard.h"

NEST sparseRows(int n, const int *start, const int *column, const double *a,
                const double *x, double *y) {
  // CHECK: [[@LINE+1]]:3: remark: optimised: threads on 'i'
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int k = start[2 * i]; k < start[2 * i + 1]; k++)
      sum += a[k] * x[column[k]];
    y[i] = sum;
  }
}

NEST chosenRows(int n, int m, const int *row, const float *table, float *out) {
  // CHECK: [[@LINE+1]]:3: remark: optimised: vectorised 'j'; threads on 'i'
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      out[i * m + j] += table[row[i] * m + j];
}

NEST resampled(int n, float scale, const float *in, float *out) {
  // CHECK: [[@LINE+1]]:3: remark: optimised: vectorised 'x'; threads on 'y'
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++)
      out[y * n + x] = in[(int)(y * scale) * n + (int)(x * scale)];
}

// The test bounds the subscript, so nothing is inspected.
NEST tested(int n, const float *where, const float *table, float *out) {
  // CHECK: [[@LINE+1]]:3: remark: optimised: {{.*}}vectorised 'i'
  for (int i = 0; i < n; i++) {
    int at = (int)(out[i] * where[i] * 50);
    if (at >= 0 && at < 20)
      out[i] = table[at];
  }
}

// A pass in front of the nest would see other subscripts than the nest does.
NEST chasing(int n, int *next, const int *table) {
  for (int i = 1; i < n; i++)
    // CHECK: [[@LINE+1]]:{{.*}} this subscript of 'table' has no known bounds
    next[i] = table[next[i - 1]];
}

/// The ends of rows of up to 40 entries, `gap` apart. Empty rows lie nowhere.
static int *makeRows(int n, int gap) {
  int *start = ints(2 * n);
  for (int i = 0, end = 0; i < n; i++) {
    int length = i % 5 * 10;
    start[2 * i] = length ? end + gap : -1000000 * (i % 100);
    start[2 * i + 1] = start[2 * i] + length;
    end += length ? length + gap : 0;
  }
  return start;
}

// The pass must not run further than the loops do.
NEST shrinking(int *rows, int m, const int *row, const int *table, int *out) {
  for (int i = 0; i < *rows; i++)
    for (int j = 0; j < m; j++)
      out[i * m + j] = table[row[i] * m + j] & 3;
}

NEST stopping(int n, int m, int known, const int *row, const float *table,
              float *out) {
  for (int i = 0; i < n; i++) {
    if (i >= known)
      exit(0);
    for (int j = 0; j < m; j++)
      out[i * m + j] += table[row[i] * m + j];
  }
}

void test(int n) {
  int rows = 10 * n, entries = 50 * rows;
  for (int gap = 0; gap < 6; gap += 5)
    TRY(sparseRows(rows, makeRows(rows, gap), subscripts(entries),
                   doubles(entries), doubles(SubscriptLimit), doubles(rows)));
  TRY(double *x = doubles(rows + SubscriptLimit);
      sparseRows(rows, makeRows(rows, 0), subscripts(entries), doubles(entries),
                 x, x + SubscriptLimit - 1));
  TRY(chosenRows(n, n, subscripts(n), floats(SubscriptLimit * n),
                 floats(n * n)));
  TRY(chosenRows(n, 0, forbidden(), forbidden(), forbidden()));
  TRY(resampled(n, 0.7F, floats(n * n), floats(n * n)));
  TRY(tested(n * n, floats(n * n), floats(20), floats(n * n)));
  TRY(chasing(n, subscripts(n), subscripts(SubscriptLimit)));
  if (n == 101)
    TRY(int *out = ints(4 * n); *out = 100000;
        shrinking(out, n, subscripts(4), ints(SubscriptLimit * n), out));
  static int largeRounds;
  if (n == 263 && ++largeRounds == 2)
    stopping(100000, n, 4, subscripts(4), floats(SubscriptLimit * n),
             floats(4 * n));
}
