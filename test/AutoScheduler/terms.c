// Sums keep their order while their terms run in vectors or on threads.
//
// RUN: %nu-cc -O3 --target=x86_64-linux-gnu -march=x86-64-v4 -c %s -o %t.o --nu-report 2>&1 | FileCheck %s
// RUN: %same-as-clang

#include "../Hazards/Inputs/hazard.h"

NEST potential(int n, const double *x, double *energy) {
  double sum = 0;
  // CHECK: [[@LINE+1]]:3: remark: schedule: j: isolate; j: tile(32); j: distribute(0, 1); j: vectorize(8)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++)
      sum += x[i] / sqrt(1 + fabs(x[i] - x[j]));
  *energy = sum;
}

NEST likelihood(int n, const double *p, double *logs, double *total) {
  double sum = 0;
  // CHECK: [[@LINE+1]]:3: remark: schedule: i: isolate; {{.*}}parallel
  for (int i = 0; i < n; i++)
    if (p[i] > 0) {
      logs[i] = log(p[i]);
      sum = sum < -9 ? 0 : sum + logs[i] * exp(p[i]);
    }
  *total = sum;
}

NEST bothWays(int n, const double *x, double *force) {
  // CHECK: [[@LINE+1]]:3: remark: schedule: {{.*}}j: isolate
  for (int i = 0; i < n; i++)
    for (int j = i + 1; j < n; j++) {
      double gap = x[2 * j] - x[2 * i], pull = gap / sqrt(gap * gap + 1);
      force[i] += pull;
      force[j] -= pull;
    }
}

NEST polynomials(int n, int m, const float *a, const float *b, float *c) {
  // CHECK: [[@LINE+1]]:3: remark: schedule: j: skew(i, 1); j, i: interchange
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      c[i + j] += a[i] * b[j];
}

NEST largestChange(int n, const double *old, double *next, double *change) {
  double most = *change;
  // CHECK: [[@LINE+1]]:3: remark: schedule: i: reduce(most); i: vectorize(16)
  for (int i = 1; i < n; i++) {
    next[i] = 0.5 * (old[i - 1] + old[i]);
    if (fabs(next[i] - old[i]) > most)
      most = fabs(next[i] - old[i]);
  }
  *change = most;
}

// Of two zeros the first stays, so this order is not free.
NEST signedMaximum(int n, const double *a, double *largest) {
  double most = *largest;
  // CHECK: [[@LINE+1]]:3: remark: left as written
  for (int i = 0; i < n; i++)
    most = a[i] > most ? a[i] : most;
  *largest = most;
}

static double *holding(double value) {
  double *cell = doubles(1);
  *cell = value;
  return cell;
}

NEST window(int n, int radius, const float *in, float *out) {
  // CHECK: [[@LINE+1]]:3: remark: schedule: j: skew(i, -1); i: vectorize
  for (int i = radius; i < n - radius; i++) {
    float sum = 0;
    for (int j = i - radius; j <= i + radius; j++)
      sum += rintf(9 * in[j]);
    out[i] = sum;
  }
}

// This form starts afresh after a NaN.
NEST byMacro(int n, const double *a, double *largest) {
  double most = 0;
  // CHECK: [[@LINE+1]]:3: remark: left as written
  for (int i = 0; i < n; i++)
    most = most > fabs(a[i]) ? most : fabs(a[i]);
  *largest = most;
}

void test(int n) {
  int cells = n * n;
  TRY(potential(n, doubles(n), doubles(1)));
  TRY(likelihood(cells, doubles(cells), doubles(cells), doubles(1)));
  TRY(bothWays(3 * n, doubles(6 * n), doubles(3 * n)));
  TRY(polynomials(n, 3 * n, floats(n), floats(3 * n), floats(4 * n)));
  TRY(largestChange(cells, doubles(cells), doubles(cells), holding(-0.0)));
  TRY(largestChange(cells, doubles(cells), doubles(cells), holding(NAN)));
  TRY(signedMaximum(cells, doubles(cells), doubles(1)));
  TRY(window(cells, 5, floats(cells), floats(cells)));
  if (n > 2)
    TRY(double *a = doubles(cells); a[0] = 9; a[n] = NAN;
        byMacro(cells, a, doubles(1)));
}
