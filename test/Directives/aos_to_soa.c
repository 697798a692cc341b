// `aos_to_soa` has a nest work on an array for each field.
//
// RUN: %same-as-loops
// RUN: %refusals
//
// Three fields are copied in, and one back.
// RUN: nu-cc --nu-print=scheduled -c %s -o %t.o 2>&1 | FileCheck %s
// CHECK-LABEL: func.func @gravity
// CHECK-COUNT-3: nu.do %copy
// CHECK: nu.do %j
// CHECK: arith.addf {{.*}} vector<4xf64>
// CHECK: nu.do %copy
// CHECK-NOT: nu.do %copy
// CHECK-LABEL: func.func @steps

#include "../Hazards/Inputs/hazard.h"

typedef struct {
  struct {
    double x, y;
  } at;
  double mass, force;
  double v[3];
} Particle;

static Particle *particles(int n) { return (Particle *)doubles(7 * n); }

NEST gravity(int n, Particle *p) {
#pragma nu parallel vectorize(4) aos_to_soa(p)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      p[i].force += (p[j].at.x - p[i].at.x) * p[j].mass;
}

NEST steps(int n, Particle *p) {
#pragma nu aos_to_soa(p)
  for (int t = 0; t < 3; t++)
    for (int i = 1; i < n; i++) {
      for (int k = 0; k < 3; k++)
        p[i].v[k] += p[i - 1].v[k] * p[i].at.y;
      if (p[i].mass > 0)
        p[i].force = p[i].at.x;
    }
}

// The directive may come last, and stand on an inner loop.
NEST inner(int n, Particle *p, Particle *q) {
#pragma nu unroll(2)
  for (int t = 0; t < 3; t++)
#pragma nu aos_to_soa(p, q) reverse
    for (int i = t; i < n; i += 2)
      p[i].at.x += q[i].mass * t;
}

#ifdef REFUSED
NEST refused(int n, const int *which, Particle *restrict p,
             double *restrict a) {
#pragma nu aos_to_soa(p)
  // expected-error@+1 {{cannot apply 'aos_to_soa(p)' to loop 'i'}}
  for (int i = 0; i < n; i++)
    a[i] = p[which[i]].mass; // expected-note {{this subscript depends on data}}
#pragma nu aos_to_soa(p)
  // expected-error@+1 {{cannot apply 'aos_to_soa(p)' to loop 'i'}}
  for (int i = 0; i < n; i++)
    if (which[i])
      a[i] = p[i].mass; // expected-note {{whether this element is there to be}}
}
#endif

void test(int n) {
  TRY(gravity(n, particles(n)));
  TRY(steps(n, particles(n)));
  TRY(inner(n, particles(n), particles(n)));
}
