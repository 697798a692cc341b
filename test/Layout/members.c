// A pointer to a member that is an array moves within it. One that may stand for
// more is refused.
//
// RUN: clang-22 %s -o %t.clang && %t.clang > %t.expected
// RUN: nu-cc -O2 %s -o %t && %t | diff %t.expected -
// RUN: nu-cc -DBEYOND -Xclang -verify -c %s -o %t.o

#include <stdio.h>

struct Ray {
  int from[3], to[3];
};

#pragma nu aos_to_soa(rays)
struct Ray rays[8];

struct Tag {
  char letter;
  double weight;
};

// Its initial value has padding, and no element is left out.
#pragma nu aos_to_soa(tags)
struct Tag tags[2] = {{'a', 1.5}, {'b', 2.5}};

static int dot(const int *a, const int *b) {
  int sum = 0;
  for (int k = 0; k < 3; k++)
    sum += a[k] * b[k];
  return sum;
}
static int overlap(const struct Ray *ray) { return dot(ray->from, ray->to); }

#ifdef BEYOND
void beyond(int i, int k) {
#pragma nu aos_to_soa(a, b, c, d)
  struct Ray a[9], b[9], c[9], d[9];
  ((int *)a)[k] = 0;       // expected-error {{to 'a': this access may reach}}
  (&b[0].from[0])[k] = 0;  // expected-error {{to 'b': this access may reach}}
  (c[i].from + 3)[-k] = 0; // expected-error {{to 'c': this access may reach}}
  (&d[i].to[3])[-k] = 0;   // expected-error {{to 'd': this access may reach}}
}
#endif

int main(void) {
  for (int k = 0; k < 3; k++) {
    for (int i = 0; i < 8; i++)
      (rays[i].from + 2)[-k] = rays[i].to[k] = i + k;
    rays[0].from[k] += 5;
  }
  for (int i = 0; i < 8; i++)
    printf("%d %d\n", overlap(rays + i), dot(rays[0].to, rays[i].from));
  for (int i = 0; i < 2; i++)
    printf("%c %g\n", tags[i].letter, tags[i].weight);
  return 0;
}
