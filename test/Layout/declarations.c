// A directive on a declaration holds in every file that sees it, at any level.
//
// DEFINE: %{sources} = -ffp-contract=off %s %S/Inputs/bodies.c
// RUN: clang-22 %{sources} -o %t.clang && %t.clang > %t.expected
// RUN: nu-cc -Wall -Werror -g %{sources} -o %t && %t | diff %t.expected -
// RUN: nu-cc -O3 -march=native %{sources} -o %t && %t | diff %t.expected -
// RUN: nu-c++ -O2 -x c++ -w %{sources} -o %t && %t | diff %t.expected -
//
// RUN: nu-cc -S -emit-llvm %S/Inputs/bodies.c -o - | FileCheck %s
// CHECK-DAG: @table = {{.*}} [20 x i32] [i32 1, i32 2,
// CHECK-DAG: @bodies.aos_to_soa.4 = {{.*}} [50 x float]
// CHECK-DAG: @bodies.aos_to_soa.16 = {{.*}} [300 x double]
// CHECK: getelementptr float, ptr @bodies.aos_to_soa.8, i64
// CHECK: getelementptr i32, ptr @table, i64
//
// RUN: nu-cc -DUSES -Xclang -verify=uses -c %s -o %t.o
// RUN: nu-cc -DPLACES -Xclang -verify=places -fsyntax-only %s

#include "Inputs/bodies.h"

#include <stdio.h>
#include <string.h>

#pragma nu aos_to_soa(axes)
static const struct Vector axes[2][20] = {{{1, 2, 3}, {4, 5, 6}}, {{7, 8, 9}}};

#pragma nu aos_to_soa(units)
extern const struct Vector units[2];
const struct Vector units[2] = {{1, 0, 0}, {0, 1, 0}};

#pragma nu aos_to_soa(last)
static struct Vector last[2];

static float sum(struct Vector v) { return v.x + v.y + v.z; }
static double oldest(struct Body body) { return body.history[1][2]; }
static struct Vector make(int i) {
  struct Vector v = {i * 1.f, i * 0.5f, -i * 0.25f};
  return v;
}
static void stretch(struct Vector *v, float by) { v->z *= by; }

static void local(int n) {
#pragma nu aos_to_soa(some, listed)
  struct Vector some[n], listed[3] = {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}};
  memset(some, 0, n * sizeof *some);
  for (int i = 1; i < n; i++)
    some[i].y = some[i - 1].y + listed[i % 3].z + axes[i % 2][i / 4].y;
  last[n % 2] = units[n % 2];
  printf("%a %a\n", sum(some[n - 1]), last[1].y);
}

#ifdef USES
void opaque(const void *);
struct Vector *kept;

void uses(int i) {
#pragma nu aos_to_soa(a, b, c, d, e, f)
  struct Vector a[9], b[9], c[9], d[9], e[9], f[9];
  opaque(&a[i].y);    // uses-error {{to 'a': it is passed to 'opaque', which}}
  kept = b + i;       // uses-error {{to 'b': its address is stored}}
  ((char *)c)[i] = 0; // uses-error {{to 'c': it is reached as bytes}}
  (&d[0].x)[i] = 0;   // uses-error {{to 'd': this access may reach more than}}
  memset(e, 0, i);    // uses-error {{to 'e': this copies or sets bytes}}
  // uses-error@+1 {{to 'f': it is reached through a pointer that may also}}
  (i > 0 ? f : kept)->x = 0;
}
#elif defined(PLACES)
// places-error@+1 {{to 'pointer': it is not an array with storage of its own}}
#pragma nu aos_to_soa(pointer)
struct Vector *pointer;
// places-error@+1 {{to 'numbers': it is not an array of records}}
#pragma nu aos_to_soa(numbers)
int numbers[9];
// places-error@+1 {{to 'open': its size is not known here}}
#pragma nu aos_to_soa(open)
extern struct Vector open[];
// places-error@+1 {{the declaration under this directive has no 'other'}}
#pragma nu linearize(other)
int rows[2][2];
#endif

int main(void) {
  for (int i = 0; i < Count; i++) {
    struct Body *body = &bodies[i];
    body->at = make(i);
    body->corners[i % 2] = body->at;
    body->history[i % 2][i % 3] = i;
    body->name.number = i << 8;
    body->colour = i % 32;
    stretch(&bodies[i].corners[1], 3);
  }
  bodies[7] = bodies[11];
  struct Body copy = bodies[7];
  memset(&bodies[20], 1, 2 * sizeof *bodies);
  move(Count - 1, 0.125f);
  for (int i = 0; i < Count; i++)
    printf("%d %a %a %a %d %d %d\n", bodies[i].kind, sum(bodies[i].at),
           sum(bodies[i].corners[1]), oldest(bodies[i]),
           bodies[i].name.letters[1], bodies[i].colour, table[i % 4][i % 5]);
  printf("%a\n", copy.corners[1].z);
  local(9);
  return 0;
}
