// Short loops are unrolled, and swapped pointers fixed, before nests are raised.
//
// RUN: %nu-cc -O3 --target=x86_64-linux-gnu -march=x86-64-v4 -c %s -o %t.o --nu-report 2>&1 | FileCheck %s
// RUN: %same-as-clang

#include "../Hazards/Inputs/hazard.h"

NEST streamed(int n, const float *in, float *out) {
  static const int offset[3] = {0, 1, -1};
  // CHECK: [[@LINE+1]]:3: remark: optimised: {{.*}}vectorised 'x'
  for (int x = 1; x < n - 1; x++) {
    float arrived[3], sum = 0;
    for (int q = 0; q < 3; q++)
      sum += arrived[q] = in[q * n + x - offset[q]];
    for (int q = 0; q < 3; q++)
      out[q * n + x] = arrived[q] - sum;
  }
}

NEST median(int n, const uint8_t *in, uint8_t *out) {
  // CHECK: [[@LINE+1]]:3: remark: schedule: {{.*}}x: vectorize(64)
  for (int x = 2; x < n - 2; x++) {
    uint8_t window[5];
    int count = 0;
    for (int d = -2; d <= 2; d++)
      window[count++] = in[x + d];
    for (int i = 0; i < 3; i++)
      for (int j = i + 1; j < 5; j++) {
        uint8_t a = window[i], b = window[j];
        window[i] = a < b ? a : b;
        window[j] = a < b ? b : a;
      }
    out[x] = window[2];
  }
}

NEST swapped(int steps, int n, double *u, double *next) {
  // CHECK: [[@LINE+1]]:3: remark: optimised: tiled 't', 'y', 'x'
  for (int t = 0; t < steps; t++) {
    for (int y = 1; y < n - 1; y++)
      for (int x = 1; x < n - 1; x++)
        next[y * n + x] =
            0.3 * (u[(y - 1) * n + x] + u[y * n + x + 1] + u[(y + 1) * n + x]) +
            t;
    double *old = u;
    u = next;
    next = old;
  }
  if (n > 0)
    u[0] = 7;
}

NEST rotated(int steps, int n, float *past, float *now, float *next) {
  float time = 0;
  // CHECK: [[@LINE+1]]:3: remark: optimised: {{.*}}vectorised 'x'
  for (int t = steps; t > 0; t -= 2) {
    for (int x = 1; x < n - 1; x++)
      next[x] = 0.5F * (now[x - 1] + now[x + 1]) - 0.1F * past[x];
    time += 0.1F;
    float *oldest = past;
    past = now;
    now = next;
    next = oldest;
  }
  if (n > 0)
    now[0] = time;
}

// LLVM would compute these calls in its own way, were their arguments constants.
NEST series(int n, const float *x, float *y) {
  static const float order[30] = {2, -1, 0.5F, 1.7F, 3, 0.3F, 11, 7.1F, 5.3F};
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int k = 0; k < 30; k++)
      sum += powf(2 + x[i], order[k]) * sinf(order[k]);
    y[i] = sum;
  }
}

NEST everyThird(int first, int n, int taps, const float *in, float *out) {
  // CHECK: [[@LINE+1]]:3: remark: optimised: vectorised 'i'
  for (int i = first; taps + 3 * i < n - 1; i++)
    for (int k = 0; k < taps; k++)
      out[i - first] += in[3 * (i - first) + k];
}

void test(int n) {
  int cells = n * n;
  TRY(streamed(cells, floats(3 * cells), floats(3 * cells)));
  TRY(median(cells, bytes(cells), bytes(cells)));
  for (int steps = 0; steps < 40; steps += 13) {
    TRY(swapped(steps, n, doubles(cells), doubles(cells)));
    TRY(rotated(steps, cells, floats(cells), floats(cells), floats(cells)));
  }
  TRY(double *u = doubles(cells); swapped(5, n, u, u));
  TRY(series(n, floats(n), floats(n)));
  TRY(everyThird(0, cells, 9, floats(cells), floats(cells / 3)));
  TRY(everyThird(-n, n % 5, 9, floats(3 * n + 5), floats(n)));
}
