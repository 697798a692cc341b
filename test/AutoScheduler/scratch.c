// Scratch becomes private to a thread, wherever it comes from, and keeps its last
// values if anything can read them.
//
// RUN: %nu-cc -O3 --target=x86_64-linux-gnu -march=x86-64-v4 -c %s -o %t.o --nu-report 2>&1 | FileCheck %s
// RUN: env WIDTHS=widest %same-as-clang
// RUN: env NU_STATS=1 %t.nu 101 2>&1 | FileCheck %s --check-prefix=STATS
// STATS: fallbacks=0

#include "../Hazards/Inputs/hazard.h"

#include <string.h>

#define SMOOTH(t)                                                              \
  for (int j = 0; j < n; j++)                                                  \
    (t)[j] = 2 + a[i * n + j] / 3;                                             \
  for (int j = 1; j < n; j++)                                                  \
  b[i * n + j] = (t)[j] / (t)[j - 1] + (t)[n - 1 - j]

static double kept[300];

NEST global(int n, const double *a, double *b) {
  // CHECK: [[@LINE+1]]:3: remark: optimised: {{.*}}threads on 'i'
  for (int i = 0; i < n; i++) {
    SMOOTH(kept);
  }
}

static void smoothRow(int n, int i, const double *a, double *b) {
  double *t = malloc(n * sizeof *t);
  if (!t) {
    perror("scratch");
    exit(1);
  }
  SMOOTH(t);
  free(t);
}

NEST perCall(int n, const double *a, double *b) {
  // CHECK: [[@LINE+1]]:3: remark: optimised: {{.*}}threads on 'i'
  for (int i = 0; i < n; i++)
    smoothRow(n, i, a, b);
}

NEST variableLength(int n, const double *a, double *b) {
  // CHECK: [[@LINE+1]]:3: remark: optimised: {{.*}}threads on 'i'
  for (int i = 0; i < n; i++) {
    double t[n];
    SMOOTH(t);
  }
}

NEST growing(int n, const float *a, float *b) {
  // CHECK: [[@LINE+1]]:3: remark: optimised: {{.*}}threads on 'i'
  for (int i = 0; i < n; i++) {
    float *t = malloc((i + 1) * sizeof *t);
    memcpy(t, a + i * n, (i + 1) * sizeof *t);
    for (int j = 0; j <= i; j++)
      b[i * n + j] = t[i - j] / (2 + t[j]);
    free(t);
  }
}

NEST clearedPlane(int n, int m, const double *a, double *b) {
  // CHECK: [[@LINE+1]]:3: remark: optimised: {{.*}}threads on 'i'
  for (int i = 0; i < n; i++) {
    double *t = calloc(m * m, sizeof *t);
    for (int j = 0; j < m; j++)
      for (int k = j; k < m; k++)
        t[j * m + k] += a[(i * m + j) * m + k] / 3;
    for (int j = 0; j < m; j++)
      for (int k = 0; k < m; k++)
        b[(i * m + j) * m + k] = t[k * m + j] - t[j * m + m - 1 - k];
    free(t);
  }
}

// Its rows run on into each other, which the guard has to notice.
NEST crookedPlane(int n, int m, int width, const double *a, double *b) {
  for (int i = 0; i < n; i++) {
    double *t = malloc(sizeof *t * 4 * m * m);
    for (int j = 0; j < m; j++)
      for (int k = 0; k < m; k++)
        t[j * width + k] = a[(i * m + j) * m + k] / 3;
    for (int j = 0; j < m; j++)
      for (int k = 0; k < m; k++)
        b[(i * m + j) * m + k] = t[k * width + j];
    free(t);
  }
}

NEST inBothArms(int n, const double *a, double *b, double *t) {
  // CHECK: [[@LINE+1]]:3: remark: schedule: i: expand(t); i: parallel
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++) {
      if (a[i * n + j] > 0) {
        t[j] = 1 + a[i * n + j] / 3;
      } else {
        t[j] = 1 / (2 + a[i * n + j]);
        b[i * n + j] = 0;
      }
    }
    for (int j = 1; j < n; j++)
      b[i * n + j] += t[j] / t[j - 1];
  }
}

NEST clearedThenSome(int n, const double *a, double *b, double *t) {
  // CHECK: [[@LINE+1]]:3: remark: schedule: {{.*}}i: expand(t); i: parallel
  for (int i = 0; i < n; i++) {
    memset(t, 0, n * 8);
    for (int j = 0; j < n; j++)
      if (a[i * n + j] > 0)
        t[j] = a[i * n + j] / 3;
    for (int j = 1; j < n; j++)
      b[i * n + j] += t[j] / (1 + t[j - 1]);
  }
}

// Here values pass from one iteration to the next.
NEST inOneArm(int n, const double *a, double *b, double *t) {
  // CHECK-NOT: expand
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++) {
      if (a[i * n + j] > 0.5)
        t[j] = a[i * n + j] / 3;
      else if (a[i * n + j] > 0)
        t[j] = b[i * n + j]++;
    }
    for (int j = 1; j < n; j++)
      b[i * n + j] += t[j] / (2 + t[j - 1]);
  }
}

NEST handedOn(int n, const double *a, double *b) {
  double *last = calloc(n + 1, sizeof *last);
  // CHECK: [[@LINE+1]]:3: remark: left as written: it calls 'malloc'
  for (int i = 0; i < n; i++) {
    double *t = malloc(n * sizeof *t);
    for (int j = 0; j < n; j++)
      b[i * n + j] = t[j] = last[j] / 3 + a[i * n + j];
    free(last);
    last = t;
  }
  free(last);
}

void test(int n) {
  int size = n * n, m = n == 101 ? 19 : n % 50;
  TRY(global(n, doubles(size), doubles(size));
      memcpy(doubles(300), kept, sizeof kept));
  TRY(perCall(n, doubles(size), doubles(size)));
  TRY(variableLength(n, doubles(size), doubles(size)));
  TRY(growing(n, floats(size), floats(size)));
  TRY(clearedPlane(n, m, doubles(n * m * m), doubles(n * m * m)));
  TRY(crookedPlane(n, m, n == 101 ? m + 1 : m / 2, doubles(n * m * m),
                   doubles(n * m * m)));
  TRY(inBothArms(n, doubles(size), doubles(size), doubles(n)));
  TRY(clearedThenSome(n, doubles(size), doubles(size), doubles(n)));
  TRY(inOneArm(n, doubles(size), doubles(size), doubles(n)));
  TRY(handedOn(n, doubles(size), doubles(size)));
}
