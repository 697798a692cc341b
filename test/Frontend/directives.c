// Pragmas become `nu.directive` and `nu.cut`, the same at any level.
//
// DEFINE: %{check} = -Wall -Wextra -pedantic -Werror --nu-auto=off %s \
// DEFINE:   | FileCheck %s
// RUN: %raise %{check}
// RUN: %raise -O0 %{check}
// RUN: %raise -Os -g %{check}
// RUN: %raise -O1 -g1 %{check}
// RUN: %raise -Rpass=none %{check}
// RUN: %raise -save-temps=obj -o %t.o %{check}

#define SIDE 16
#define TILES tile(SIDE * 2, Copies)
#define PARALLEL _Pragma("nu parallel")
#define unroll(n) not a directive
enum { Copies = 4 };

// CHECK-LABEL: func.func @spellings
// CHECK:       nu.directive parallel
// CHECK-NEXT:  nu.directive tile(32, 4)
// CHECK-NEXT:  nu.directive unroll(8)
// CHECK-NEXT:  nu.directive skew(-1)
// CHECK-NEXT:  nu.do %i
void spellings(int n, double a[][n]) {
  PARALLEL
#pragma nu TILES unroll(sizeof(double)), skew(-1)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i][j] += 1;
}

// CHECK-LABEL: func.func @inner
// CHECK-NOT:   nu.do
// CHECK:       nu.directive split(%i : i32)
// CHECK-NEXT:  nu.do %j
void inner(int n, double *a) {
  for (int i = 0; i < n; i++)
    if (i % 2)
#pragma nu split(i)
      for (int j = 0; j < n; j++)
        a[i * n + j] = j;
    else
      a[i * n] = 0;
}

struct Filter {
  short radius;
  double *weights;
};

// CHECK-LABEL: func.func @field
// CHECK:       arith.extsi %[[RADIUS:[^ ]*radius]] : i16
// CHECK:       nu.directive varies(%[[RADIUS]] : i16 in 1, 2)
// CHECK-NEXT:  nu.directive stage("f->weights")
void field(int n, double *restrict a, const struct Filter *f) {
#pragma nu varies(f->radius in 1, 2) stage(f -> weights)
  for (int i = 0; i < n; i++)
    for (int k = 0; k < f->radius; k++)
      a[i] += f->weights[k];
}

// CHECK-LABEL: func.func @names
// CHECK:       nu.directive expand(row, sum)
// CHECK-NEXT:  nu.directive stage(b)
// CHECK:       nu.local "row" [8]
void names(int n, double *restrict a, const double *restrict b) {
  const double *alias = b;
#pragma nu expand(row, plain, sum) stage(alias)
  for (int i = 0; i < n; i++) {
    double row[8], plain = alias[i], sum = 0;
    for (int k = 0; k < 8; k++)
      row[k] = plain * k;
    for (int k = 0; k < 8; k++)
      sum += row[7 - k];
    a[i] = sum;
  }
}

// With nothing left to do, the nest is still not scheduled.
// CHECK-LABEL: func.func @alreadyPrivate
// CHECK-NOT:   nu.directive
void alreadyPrivate(int n, double *a) {
#pragma nu expand(t)
  for (int i = 0; i < n; i++) {
    double t = a[i];
    a[i] = t * t;
  }
}

// CHECK-LABEL: func.func @cuts
// CHECK:       nu.directive distribute(2)
// CHECK:       nu.store
// CHECK-NEXT:  nu.cut 2
// CHECK-NEXT:  nu.load
// CHECK:       nu.store
void cuts(int n, double *restrict a, double *restrict b) {
#pragma nu distribute(2)
  for (int i = 0; i < n; i++) {
    double twice = 2 * b[i];
    a[i] = twice;
    b[i] = a[i] + 1;
  }
}

// CHECK-LABEL: func.func @arms
// CHECK:       nu.directive distribute_if
// CHECK-NEXT:  nu.do %i
// CHECK:       scf.if
// CHECK-NEXT:  nu.store
// CHECK-NEXT:  nu.cut 1
// CHECK-NEXT:  nu.store
void arms(int n, double *restrict a, double *restrict b) {
  for (int i = 0; i < n; i++) {
#pragma nu distribute_if
    if (a[i] < 0) {
      a[i] = 0;
      b[i] = 1;
    }
  }
}

// CHECK-LABEL: func.func @neighbours
// CHECK:       nu.directive fuse(2)
// CHECK:       nu.do %i
// CHECK:       nu.do %j
// CHECK-NOT:   nu.do
void neighbours(int n, double *a) {
#pragma nu fuse(2)
  for (int i = 0; i < n; i++)
    a[i] = 1;
  for (int j = 0; j < n; j++)
    a[j] += j;
  for (int k = 0; k < n; k++)
    a[k] *= 2;
}

// The directive of a loop that is gone does not pass to the next.
// CHECK-NOT:   func.func @gone
void gone(int n, double *a) {
  int limit = 0;
#pragma nu parallel
  for (int i = 0; i < n && limit > 0; i++)
    a[i] = 0;
  for (int i = 1; i < n; i++)
    a[i] += a[i - 1];
}

// CHECK-LABEL: func.func @outer
// CHECK:       nu.directive reverse
// CHECK-NEXT:  nu.do %i
// CHECK:       nu.directive vectorize(2)
// CHECK-NEXT:  nu.do %j
static void clear(int n, double *row);
void outer(int n, double *a) {
#pragma nu reverse
  for (int i = 0; i < n; i++)
    clear(n, a + i * n);
}

static void clear(int n, double *row) {
#pragma nu vectorize(2)
  for (int j = 0; j < n; j++)
    row[j] = 0;
}
