// 'stage' in a kernel: tiles in work-group memory. Each array touches a guard
// page, and most sizes leave partial tiles and rows that are not aligned.
//
// RUN: nu-cc -O2 --nu-target=cuda -S -emit-llvm %s -o - \
// RUN:   | %python %S/Inputs/extract-image.py | FileCheck %s --check-prefix=PTX
// RUN: %if opencl %{ env NU_EAGER=1 %same-on-device | FileCheck %s %}
// CHECK: nu: launches={{[1-9][0-9][0-9]}} to_device={{[1-9]}}
//
// Shares and pieces have only the rows that their groups read.
// RUN: %if opencl %{ %two-devices NU_EAGER=1 %t.nu | diff %t.expected - %}
//
// Threads have caches instead.
// RUN: %same-as-clang

#include "../Hazards/Inputs/hazard.h"

// PTX-LABEL: .entry nu_cross
// PTX: st.shared
// PTX: bar.sync
// PTX-NOT: ld.global
// PTX-COUNT-4: ld.shared
// PTX-NOT: ld.global
// PTX: st.global
NEST cross(int n, const double *a, double *b) {
#pragma nu nuwork(4, 16) stage(a)
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
      b[i * n + j] = a[(i - 1) * n + j] + a[i * n + j - 1] * a[i * n + j + 1] -
                     a[(i + 1) * n + j];
}

// PTX-LABEL: .entry nu_window
// PTX: bar.sync
NEST window(int n, const uint8_t *a, const float *weights, float *b) {
#pragma nu stage(a, weights) nuwork(4, 8) dmine(2, 1)
  for (int i = 0; i < n - 2; i++)
    for (int j = 0; j < n - 2; j++) {
      float sum = 0;
      for (int y = 0; y < 3; y++)
        for (int x = 0; x < 3; x++)
          sum += weights[y * 3 + x] * a[(i + y) * n + j + x];
      b[i * n + j] = sum;
    }
}

NEST clamped(int n, const int *a, int *b) {
#pragma nu nuwork(32) stage(a)
  for (int i = n - 1; i >= 0; i--)
    b[i] = a[i > 0 ? i - 1 : 0] - a[i < n - 2 ? i + 2 : n - 1];
}

NEST transposed(int n, const float *a, float *b) {
#pragma nu nuwork(8, 8) stage(a)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j += 2)
      b[i * n + j] = a[j * n + i];
}

// PTX-LABEL: .entry nu_product
// PTX-DAG: ld.global.nc.v4
// PTX-DAG: ld.shared.v4
NEST product(int n, int l, const float *a, const float *b, float *c) {
#pragma nu nuwork(4, 4) dmine(4, 8) stage(a, b)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
#pragma nu stripmine(4)
      for (int k = 0; k < l; k++)
        c[i * n + j] += a[i * l + k] * b[k * n + j];
}

/// Lanes that are off in the sum still store what they started with.
NEST partlySummed(int n, const float *a, float *c) {
#pragma nu nuwork(4, 4) dmine(2, 2) stage(a)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float sum = 1;
#pragma nu stripmine(8)
      for (int k = 0; k < (j <= i ? n : 0); k++)
        sum += a[i * n + k] * a[j * n + k];
      c[i * n + j] = sum;
    }
}

/// The work-items of a group have sums of different lengths.
NEST triangular(int n, const double *a, const double *b, double *c) {
#pragma nu nuwork(2, 8) dmine(2, 2) stage(a, b)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
#pragma nu stripmine(4)
      for (int k = i; k < n; k++)
        c[i * n + j] += a[k * n + i] * b[k * n + j];
}

/// A lane that is off would divide by zero.
NEST quotients(int n, const int *a, int *c) {
#pragma nu nuwork(8) dmine(2) stage(a)
  for (int i = 0; i < n; i++)
#pragma nu stripmine(64)
    for (int k = 0; k < n; k++)
      c[i] += a[k] / (n - i);
}

/// The cells that it reads lie beside those that it writes.
NEST trailingUpdate(int n, double *a) {
#pragma nu nuwork(4, 4) stage(a)
  for (int i = 5; i < n; i++)
    for (int j = 5; j < n; j++)
      for (int k = 0; k < 5; k++)
        a[i * n + j] -= a[i * n + k] * a[k * n + j];
}

NEST twoSums(int n, const float *a, float *c) {
#pragma nu nuwork(16) stage(a)
  for (int i = 0; i < n; i++)
    for (int r = 0; r < n / 16; r++)
#pragma nu stripmine(8)
      for (int k = 0; k < n; k++)
        c[i] += a[r * n + k] * a[i * n + k];
}

void test(int n) {
  TRY(cross(n, doubles(n * n), doubles(n * n)));
  TRY(window(n, bytes(n * n), floats(9), floats(n * n)));
  TRY(clamped(n, ints(n), ints(n)));
  TRY(transposed(n, floats(n * n), floats(n * n)));
  for (int l = 0; l < 30; l += 6)
    TRY(product(n, l, floats(n * l), floats(l * n), floats(n * n)));
  TRY(partlySummed(n, floats(n * n), floats(n * n)));
  TRY(triangular(n, doubles(n * n), doubles(n * n), doubles(n * n)));
  TRY(quotients(n, ints(n), ints(n)));
  TRY(trailingUpdate(n, doubles(n * n)));
  TRY(twoSums(n, floats(n * n), floats(n)));
}
