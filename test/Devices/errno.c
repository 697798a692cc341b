// A kernel's errors reach the `errno` of the thread that launched it.
//
// REQUIRES: opencl
// RUN: %same-on-device -pthread | FileCheck %s
// CHECK: nu: launches={{[1-9][0-9]+}} {{.*}} fallbacks=0
// RUN: %two-devices %t.nu | diff %t.expected -

#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>

enum { Count = 1000 };

#define DEFINE(name, type, call)                                               \
  static int name(type last) {                                                 \
    static _Thread_local type in[Count], out[Count];                           \
    volatile type *x = in;                                                     \
    for (int i = 0; i < Count; i++)                                            \
      x[i] = i + 1 < Count ? 0.5F : last;                                      \
    type *from = in, *to = out;                                                \
    errno = EINTR;                                                             \
    _Pragma("nu nuwork(32)") for (int i = 0; i < Count; i++) to[i] = call;     \
    return errno + (out[0] > 99);                                              \
  }

DEFINE(root, float, sqrtf(from[i]))
DEFINE(logarithm, double, log(from[i]))
DEFINE(power, double, pow(from[i], 2.5) + exp(from[i]))

/// The host tests and clears `errno` between the launches.
static void steps(double *a) {
  int seen = 0;
  for (int t = 0; t < 6; t++) {
    errno = 0;
#pragma nu nuwork(32)
    for (int i = 0; i < Count; i++)
      a[i] = sqrt(t == 3 ? i - 1 : i);
    seen = seen * 2 + (errno == EDOM);
  }
  printf("%d %a\n", seen, a[9]);
}

static void *repeat(void *argument) {
  float last = *(float *)argument;
  int errors = 0;
  for (int round = 0; round < 20; round++)
    errors += root(last) == EDOM;
  *(float *)argument = (float)errors;
  return NULL;
}

int main(void) {
  const double values[] = {2, -1, 0, -0.0, 1e4, -1e4, INFINITY, -INFINITY, NAN};
  for (int i = 0; i < 9; i++) {
    printf("%g: %d %d", values[i], root((float)values[i]),
           logarithm(values[i]));
    // With two errors, either may come last.
    printf(" %d\n", values[i] == -1e4 ? 0 : power(values[i]));
  }
  static double a[Count];
  steps(a);

  float good = 1, bad = -1;
  pthread_t thread;
  pthread_create(&thread, NULL, repeat, &bad);
  repeat(&good);
  pthread_join(thread, NULL);
  printf("%g %g\n", good, bad);
  return 0;
}
