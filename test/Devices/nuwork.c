// 'nuwork' with any bounds and steps, and with other directives. The largest
// size makes thousands of groups, and each array touches a guard page.
//
// REQUIRES: opencl
// RUN: %same-on-device | FileCheck %s
// CHECK: nu: launches={{[1-9][0-9][0-9]}} to_device={{[1-9]}}
//
// Two devices share each grid.
// RUN: %two-devices %t.nu | diff %t.expected -

#include "../Hazards/Inputs/hazard.h"

NEST saxpy(int n, float alpha, const float *x, float *y) {
#pragma nu nuwork(16)
  for (int i = 0; i < n; i++)
    y[i] = alpha * x[i] + y[i];
}

NEST steps(int n, double *a) {
#pragma nu nuwork(2, 4)
  for (int i = 1; i < n; i += 2)
    for (int j = n - 1; j >= 2; j -= 3)
      a[i * n + j] = a[(i - 1) * n + j - 2] / 3 + i;
}

NEST unknownStep(int n, int step, int *a) {
#pragma nu nuwork(8)
  for (int i = 1; i < n; i += step)
    a[i] = i * step;
}

/// The last row is short, so a box around the cells would leave the arrays.
NEST triangle(int n, const double *a, double *b) {
#pragma nu nuwork(4, 4)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n - i; j++)
      b[i * n + j] = a[i * n + j] * 0.5;
}

/// The box around either nest would take hours at the largest size.
NEST bands(int n, int width, int (*a)[3], int *b) {
#pragma nu nuwork(16, 4)
  for (int i = 0; i < n; i++)
    for (int j = i - 1; j <= i + width && j <= i + 1; j++)
      a[i][j - i + 1] = j;
#pragma nu nuwork(1, 64) stripmine(64)
  for (int i = 0; i < n; i++)
    b[i] += i;
}

NEST cube(int n, const uint8_t *from, uint8_t *to) {
#pragma nu nuwork(2, 2, 8)
  for (int k = 0; k < 5; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        to[(k * n + i) * n + j] = from[i * n + j] / 2 + k;
}

NEST product(int n, const float *a, const float *b, float *c) {
#pragma nu nuwork(2, 8) dmine(4, 2)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

NEST blur(int n, int r, const float *from, float *to) {
#pragma nu nuwork(4, 8) varies(r in 1, 2)
  for (int i = r; i < n - r; i++)
    for (int j = r; j < n - r; j++) {
      float sum = 0;
#pragma nu inline
      for (int y = -r; y <= r; y++)
        for (int x = -r; x <= r; x++)
          sum += from[(i + y) * n + j + x];
      to[i * n + j] = sum;
    }
}

NEST privateArray(int n, const double *a, double *b) {
#pragma nu nuwork(32)
  for (int i = 0; i < n; i++) {
    double powers[6];
    powers[0] = 1;
    for (int k = 1; k < 6; k++)
      powers[k] = powers[k - 1] * a[i];
    for (int k = 0; k < 6; k++)
      b[i] += powers[5 - k];
  }
}

NEST codeBetweenLoops(int n, const double *x, double *a) {
#pragma nu nuwork(4, 16)
  for (int i = 0; i < n; i++) {
    double scale = x[i] + 2;
    for (int j = 0; j < n; j++)
      a[i * n + j] /= scale;
  }
}

NEST collatz(int n, int *steps) {
#pragma nu nuwork(64)
  for (int i = 0; i < n; i++) {
    int count = 0;
    for (long x = i + 1; x != 1; count++)
      x = x % 2 ? 3 * x + 1 : x / 2;
    steps[i] = count;
  }
}

typedef struct {
  float x, y;
  int tag;
} Point;

NEST fields(int n, Point *points) {
#pragma nu nuwork(32)
  for (int i = 0; i < n; i++)
    points[i].y = sqrtf(fabsf(points[i].x)) / 3 + floorf(points[i].x * 9);
}

NEST edges(int n, const double *a, double *b) {
#pragma nu nuwork(32)
  for (int i = 0; i < n; i++)
    b[i] = (i > 0 ? a[i - 1] : 0) + (i + 1 < n ? a[i + 1] : 0);
}

NEST rarely(int n, double limit, const double *a, double *b) {
#pragma nu nuwork(32)
  for (int i = 0; i < n; i++)
    if (a[i] > limit)
      b[i] = a[i];
}

NEST lookUp(int n, const uint8_t *restrict keys, const int *restrict table,
            int *restrict values) {
#pragma nu nuwork(32)
  for (int i = 0; i < n; i++)
    values[i] = table[keys[i] % 16];
}

NEST total(int n, const int *a, int *result) {
  int sum = 0;
#pragma nu nuwork(8) stripmine(16) reduce(sum)
  for (int i = 0; i < n; i++)
    sum += a[i];
  *result = sum;
}

void test(int n) {
  TRY(saxpy(n * n, 3, floats(n * n), floats(n * n)));
  TRY(steps(n, doubles(n * n)));
  TRY(unknownStep(n, 3, ints(n)));
  int ragged = n ? (n - 1) * n + 1 : 0;
  TRY(triangle(n, doubles(ragged), doubles(ragged)));
  TRY(bands(8 * n * n, 1, bytes(96 * n * n), ints(8 * n * n)));
  TRY(cube(n, bytes(n * n), bytes(5 * n * n)));
  TRY(product(n, floats(n * n), floats(n * n), floats(n * n)));
  for (int r = 1; r <= 3; r++)
    TRY(blur(n, r, floats(n * n), floats(n * n)));
  TRY(privateArray(n, doubles(n), doubles(n)));
  TRY(codeBetweenLoops(n, doubles(n), doubles(n * n)));
  TRY(collatz(n, ints(n)));
  TRY(fields(n, (Point *)floats(3 * n)));
  TRY(edges(n, doubles(n), doubles(n)));
  TRY(rarely(n, 0.5, doubles(n), doubles(n)));
  TRY(rarely(n, 2, doubles(n), forbidden()));
  TRY(lookUp(n, bytes(n), ints(16), ints(n)));
  TRY(total(n * n, ints(n * n), ints(1)));
  // These overlap, so the guard fails.
  float *both = floats(n + 1);
  TRY(saxpy(n, 3, both, both + 1));
}
