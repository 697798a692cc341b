// Loops whose lengths, offsets or results depend on data.
//
// RUN: %nu-cc -O3 --target=x86_64-linux-gnu -march=x86-64-v4 -c %s -o %t.o --nu-report 2>&1 | FileCheck %s
// RUN: %same-as-clang

#include "../Hazards/Inputs/hazard.h"

NEST escapes(int n, const double *start, int *steps, double *last) {
  // CHECK: [[@LINE+1]]:3: remark: schedule: {{.*}}i: vectorize(32)
  for (int i = 0; i < n; i++) {
    double z = start[i];
    int count = 0;
    if (z < 0.9)
      while (count < 40 && fabs(z) < 1.5) {
        z = z * z + start[i];
        count += 1 + (z < 0);
      }
    steps[i] = 100 / (count + 1);
    last[i] = z;
  }
}

NEST shifted(int n, int offset, int *best) {
  // CHECK: [[@LINE+1]]:3: remark: schedule: {{.*}}i: vectorize(16)
  for (int i = n; i >= 0; i--)
    if (best[i - offset] + 3 > best[i])
      best[i] = best[i - offset] + 3;
}

NEST integerSums(int n, const int *a, int *results) {
  int sum = 0, least = INT_MAX;
  // CHECK: [[@LINE+1]]:3: remark: schedule: {{.*}}reduce(sum){{.*}} parallel
  for (int i = 0; i < n; i++) {
    sum += a[i];
    least = a[i] < least ? a[i] : least;
  }
  results[0] = sum;
  results[1] = least;
}

NEST realSum(int n, const double *a, double *result) {
  double sum = 0;
  // CHECK: [[@LINE+1]]:3: remark: left as written: loop 'i' is sequential
  for (int i = 0; i < n; i++)
    sum += a[i];
  *result = sum;
}

NEST projections(int n, double *a, double *r) {
  // CHECK: [[@LINE+1]]:3: remark: schedule: k: tile(32); j: split(k.tile, 32, 32)
  for (int k = 0; k < n; k++) {
    for (int i = 0; i < n; i++)
      a[i * n + k] /= n;
    for (int j = k + 1; j < n; j++) {
      double dot = 0;
      for (int i = 0; i < n; i++)
        dot += a[i * n + k] * a[i * n + j];
      for (int i = 0; i < n; i++)
        a[i * n + j] -= dot * a[i * n + k];
      r[k * n + j] = dot;
    }
  }
}

void test(int n) {
  TRY(escapes(n * 9, doubles(n * 9), ints(n * 9), doubles(n * 9)));
  for (int offset = -3; offset <= 18; offset += 3)
    TRY(shifted(n * 9, offset, ints(n * 9 + 22) + 18));
  TRY(integerSums(n * n * 3, ints(n * n * 3), ints(2)));
  TRY(realSum(n * n, doubles(n * n), doubles(1)));
  TRY(projections(n, doubles(n * n), doubles(n * n)));
}
