// Stencils, products and N-body give the sequential program's bits on any
// number of ranks, with sizes that no number of them divides.

// REQUIRES: mpi
// RUN: %same-on-ranks mpi "1 2 3 8" | FileCheck %s
// RUN: FileCheck %s --check-prefix=REPORT < %t.report
// RUN: env NU_EAGER=1 %t.nu | diff %t.expected -
// RUN: env NU_EAGER=1 OMP_NUM_THREADS=3 %on-ranks 2 %t.nu | diff %t.expected -
// RUN: env NU_EAGER=1 NU_DEVICE_MEMORY=3M %on-ranks 3 %t.nu | diff %t.expected -

// CHECK: 1: nu: launches=0 to_device=0 to_host=0 fallbacks=0 messages=0
// CHECK-COUNT-3: fallbacks=0 messages={{[1-9][0-9]*}} between_ranks={{[1-9]}}

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define KERNEL __attribute__((noinline)) static

static void *draw(long count, int isDouble) {
  static unsigned long state = 1;
  void *cells = malloc(count * (isDouble ? sizeof(double) : sizeof(float)));
  for (long i = 0; i < count; ++i) {
    state = state * 6364136223846793005UL + 1442695040888963407UL;
    double value = (double)(state >> 40) / (1 << 24);
    if (isDouble)
      ((double *)cells)[i] = value;
    else
      ((float *)cells)[i] = (float)value;
  }
  return cells;
}

static void show(const char *name, const void *data, long bytes) {
  unsigned long hash = 0;
  for (long i = 0; i < bytes; ++i)
    hash = (hash ^ ((const unsigned char *)data)[i]) * 0x100000001b3;
  printf("%s %lx\n", name, hash);
}

KERNEL void line(int steps, int n, double *a, double *b) {
  for (int t = 0; t < steps; ++t) {
    // REPORT: nests.c:[[@LINE-1]]:{{.*}} ranks on 'i'
    for (int i = 1; i < n - 1; ++i)
      b[i] = (a[i - 1] + a[i] + a[i + 1]) / 3;
    for (int i = 1; i < n - 1; ++i)
      a[i] = (b[i - 1] + b[i] + b[i + 1]) / 3;
  }
}

KERNEL void plane(int steps, int n, int m, double *a, double *b) {
  for (int t = 0; t < steps; ++t) {
    // REPORT: nests.c:[[@LINE+1]]:{{.*}} vectorised 'j'{{.*}} ranks on 'i'
    for (int i = 1; i < n - 1; ++i)
      for (int j = 1; j < m - 1; ++j)
        b[i * m + j] =
            0.2 * (a[i * m + j] + a[i * m + j - 1] + a[i * m + j + 1] +
                   a[(i - 1) * m + j] + a[(i + 1) * m + j]);
    double *swapped = a;
    a = b;
    b = swapped;
  }
}

KERNEL void volume(int steps, int n, float a[n][n][n], float b[n][n][n]) {
  // REPORT: nests.c:[[@LINE+1]]:{{.*}} ranks on 'i'
  for (int t = 0; t < steps; ++t) {
    for (int i = 2; i < n - 2; ++i)
      for (int j = 1; j < n - 1; ++j)
        for (int k = 1; k < n - 1; ++k)
          b[i][j][k] = (a[i - 2][j][k] + a[i + 2][j][k] + a[i][j - 1][k] +
                        a[i][j + 1][k] + a[i][j][k - 1] + a[i][j][k + 1]) /
                       6;
    for (int i = n - 3; i >= 2; --i)
      for (int j = 1; j < n - 1; ++j)
        for (int k = 1; k < n - 1; ++k)
          a[i][j][k] += b[i + 1][j][k] - b[i][j][k];
  }
}

KERNEL void torus(int steps, int n, int m, double *a, double *b) {
  for (int t = 0; t < steps; ++t) {
    for (int i = 0; i < n; ++i)
      for (int j = 0; j < m; ++j)
        b[i * m + j] =
            (a[(i + n - 1) % n * m + j] + a[(i + 1) % n * m + j]) / 2;
    for (int i = 0; i < n; ++i)
      for (int j = 0; j < m; ++j)
        a[i * m + j] =
            (b[(i > 0 ? i - 1 : 0) * m + j] + b[(n / 2) * m + j]) / 2;
  }
}

KERNEL void findPaths(int n, float *a) {
  for (int k = 0; k < n; ++k)
    for (int i = 0; i < n; ++i)
      for (int j = 0; j < n; ++j)
        if (a[i * n + k] + a[k * n + j] < a[i * n + j])
          a[i * n + j] = a[i * n + k] + a[k * n + j];
}

KERNEL void product(int n, int m, int l, const float *a, const float *b,
                    float *c) {
  // REPORT: nests.c:[[@LINE+1]]:{{.*}} packed {{.*}} ranks on 'i'
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < m; ++j) {
      float sum = 0;
      for (int k = 0; k < l; ++k)
        sum += a[i * l + k] * b[k * m + j];
      c[i * m + j] = sum;
    }
}

typedef struct {
  float x, y, z, mass;
} Body;

KERNEL void attract(int steps, int n, Body *bodies, Body *speeds) {
  // REPORT: nests.c:[[@LINE+1]]:{{.*}} ranks on 'i'
  for (int t = 0; t < steps; ++t) {
    for (int i = 0; i < n; ++i) {
      float x = 0, y = 0, z = 0;
      for (int j = 0; j < n; ++j) {
        float dx = bodies[j].x - bodies[i].x, dy = bodies[j].y - bodies[i].y,
              dz = bodies[j].z - bodies[i].z;
        float squared = dx * dx + dy * dy + dz * dz + 0.01F;
        float pull = bodies[j].mass / (squared * sqrtf(squared));
        x += dx * pull;
        y += dy * pull;
        z += dz * pull;
      }
      speeds[i].x += x / 4096;
      speeds[i].y += y / 4096;
      speeds[i].z += z / 4096;
    }
    for (int i = 0; i < n; ++i) {
      bodies[i].x += speeds[i].x / 64;
      bodies[i].y += speeds[i].y / 64;
      bodies[i].z += speeds[i].z / 64;
    }
  }
}

/// Each thread of a rank has a row of scratch.
KERNEL void transform(int n, int m, const float *weights, float *a) {
  float row[m];
  // REPORT: nests.c:[[@LINE+1]]:{{.*}} ranks on 'i'
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < m; ++j) {
      row[j] = 0;
      for (int k = 0; k < m; ++k)
        row[j] += a[i * m + k] * weights[k * m + j];
    }
    for (int j = 0; j < m; ++j)
      a[i * m + j] = row[j];
  }
}

KERNEL long count(int n, const float *values) {
  long total = 0;
  // REPORT: nests.c:[[@LINE+1]]:{{.*}} ranks on 'i'
  for (int i = 0; i < n; ++i)
    total += values[i] < 0.3F;
  return total;
}

KERNEL void scale(int n, int m, float *a) {
  // REPORT: nests.c:[[@LINE+2]]:{{.*}} as directed
#pragma nu nuwork(8, 32)
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < m; j += 2)
      a[i * m + j] *= (float)(i - j);
}

int main(void) {
  int n = 100003, rows = 1013, columns = 331;
  double *a = draw(rows * columns, 1), *b = draw(rows * columns, 1);
  line(5, n, a, b);
  plane(71, rows, columns, a, b);
  plane(2, 5, 9, a, b);
  torus(7, rows, columns, a, b);
  show("a", a, sizeof *a * rows * columns);
  show("b", b, sizeof *b * rows * columns);

  int side = 71, cells = side * side * side;
  float *c = draw(cells, 0), *d = draw(cells, 0), *e = draw(cells, 0);
  volume(9, side, (void *)c, (void *)d);
  show("volume", c, sizeof *c * cells);
  findPaths(131, e);
  show("paths", e, sizeof *e * cells);
  product(211, 173, 301, c, d, e);
  product(173, 7, 211, e, c, d);
  show("product", d, sizeof *d * cells);
  transform(211, 173, c, e);
  scale(211, 173, e);
  show("scaled", e, sizeof *e * cells);
  long total = count(cells, c);
  show("count", &total, sizeof total);

  Body *bodies = draw(4 * 1009, 0), *speeds = draw(4 * 1009, 0);
  attract(3, 1009, bodies, speeds);
  show("bodies", bodies, sizeof *bodies * 1009);
}
