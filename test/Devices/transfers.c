// Data crosses the bus only when it must. Each array has 1,000,000 bytes.
//
// REQUIRES: opencl
//
// What is wholly overwritten is not uploaded, and what is only read stays.
// RUN: env NU_EAGER=1 %same-on-device -DCASE=overwritten | FileCheck %s --check-prefix=OVERWRITTEN
// OVERWRITTEN: launches=1 to_device=1000000 to_host=1000000 fallbacks=0
//
// The same bytes stream through a device that holds a quarter of them.
// RUN: env NU_EAGER=1 NU_DEVICE_MEMORY=500K NU_STATS=1 %t.nu 2> %t.stats | diff %t.expected -
// RUN: FileCheck %s --check-prefix=OVERWRITTEN --input-file=%t.stats
//
// RUN: env NU_EAGER=1 %same-on-device -DCASE=part | FileCheck %s --check-prefix=PART
// PART: launches=1 to_device=400000 to_host=400000 fallbacks=0
//
// RUN: env NU_EAGER=1 %same-on-device -DCASE=sweeps | FileCheck %s --check-prefix=SWEEPS
// SWEEPS: launches=20 to_device=1000000 to_host=1999984 fallbacks=0
//
// RUN: env NU_EAGER=1 %same-on-device -DCASE=swaps | FileCheck %s --check-prefix=SWAPS
// SWAPS: launches=10 to_device=1000008 to_host=1999984 fallbacks=0
//
// Two devices exchange only the cells at their border, through the host.
// RUN: %two-devices NU_EAGER=1 NU_STATS=1 %t.nu 2> %t.stats | diff %t.expected -
// RUN: FileCheck %s --check-prefix=HALOS --input-file=%t.stats
// HALOS: launches=10 to_device=1000{{...}} to_host={{1999...|2000...}} fallbacks=0
//
// The host reads one element in each step, and writes another.
// RUN: env NU_EAGER=1 %same-on-device -DCASE=probes | FileCheck %s --check-prefix=PROBES
// PROBES: launches=10 to_device=10000{{..}} to_host=20000{{..}} fallbacks=0
//
// Code that Nu cannot see gets its data in each step.
// RUN: env NU_EAGER=1 %same-on-device -DCASE=prints | FileCheck %s --check-prefix=PRINTS
// PRINTS: launches=10 to_device=10000000 to_host=9999920 fallbacks=0
//
// RUN: %same-on-device -DCASE=neighbours | FileCheck %s --check-prefix=NEIGHBOURS
// NEIGHBOURS: launches=2 to_device=1000000 to_host=2000000 fallbacks=0
//
// The rows of both grids have gaps, and still each crosses once each way.
// RUN: env NU_EAGER=1 %same-on-device -DCASE=grids | FileCheck %s --check-prefix=GRIDS
// GRIDS: launches=10 to_device=1999984 to_host=1991984 fallbacks=0
//
// Left to choose, Nu offloads one pass only if it is heavy. A time loop moves
// after a few steps, and its small nests then follow the data.
// RUN: %same-on-device -DCASE=heavy | FileCheck %s --check-prefix=OVERWRITTEN
// RUN: %same-on-device -DCASE=longRun | FileCheck %s --check-prefix=LONG
// LONG: launches=1{{[6-9][0-9]}} to_device={{1000...}} to_host={{1999...|2000...}} fallbacks=0
//
// These stay on the host: a light pass, steps whose data returns each time, small
// sizes, and a caller that rounds upwards.
// RUN: %same-on-device -DCASE=overwritten | FileCheck %s --check-prefix=HOST
// RUN: %same-on-device -DCASE=prints | FileCheck %s --check-prefix=HOST
// RUN: %same-on-device -DCASE=small | FileCheck %s --check-prefix=HOST
// RUN: env NU_EAGER=1 %same-on-device -DCASE=upwards | FileCheck %s --check-prefix=HOST
// HOST: launches=0 to_device=0 to_host=0 fallbacks=0

#ifndef CASE
#define CASE swaps
#endif

#include "../Inputs/buffers.h"

#include <fenv.h>
#include <stdio.h>

#define NEST static __attribute__((noinline, unused)) void

NEST overwritten(int n, float *a, float *b) {
  for (int i = 0; i < n; i++)
    b[i] = a[i] / 3;
}

NEST part(int n, float *a, float *b) {
  for (int i = 1000; i < 101000; i++)
    a[i] *= 3;
}

NEST sweeps(int n, float *a, float *b) {
  b[0] = b[n - 1] = 0;
  for (int t = 0; t < 10; t++) {
    for (int i = 1; i < n - 1; i++)
      b[i] = (a[i - 1] + a[i + 1]) / 3;
    for (int i = 1; i < n - 1; i++)
      a[i] = b[i] * 2;
  }
}

#define STEP(between)                                                          \
  for (int t = 0; t < 10; t++) {                                               \
    for (int i = 1; i < n - 1; i++)                                            \
      b[i] = (a[i - 1] + a[i + 1]) / 3;                                        \
    between;                                                                   \
    float *old = a;                                                            \
    a = b;                                                                     \
    b = old;                                                                   \
  }

NEST swaps(int n, float *a, float *b) { STEP(); }

NEST probes(int n, float *a, float *b) { STEP(b[7] = b[n / 2]); }

NEST prints(int n, float *a, float *b) { STEP(printf("%a\n", b[t + 1])); }

NEST neighbours(int n, float *a, float *b) {
#pragma nu nuwork(64)
  for (int i = 0; i < n; i++)
    b[i] = a[i] + 1;
#pragma nu nuwork(32)
  for (int i = 0; i < n; i++)
    a[i] = b[n - 1 - i];
}

NEST grids(int n, float *a, float *b) {
  for (int t = 0; t < 10; t++) {
    int side = n / 500;
    for (int i = 1; i < side - 1; i++)
      for (int j = 1; j < side - 1; j++)
        b[i * side + j] = a[(i - 1) * side + j] - a[(i + 1) * side + j];
    float *old = a;
    a = b;
    b = old;
  }
}

NEST heavy(int n, float *a, float *b) {
  for (int i = 0; i < n; i++) {
    float x = a[i];
    for (int k = 0; k < 50; k++)
      x = 1 / (x + 3);
    b[i] = x;
  }
}

NEST longRun(int n, float *a, float *b) {
  for (int t = 0; t < 100; t++) {
    for (int i = 1; i < n - 1; i++)
      b[i] = (a[i - 1] + a[i + 1]) / 3;
    float *old = a;
    a = b;
    b = old;
    float source = a[n / 2] > 0 ? 1 : 2;
    for (int i = 0; i < n / 1000; i++)
      a[i] += source;
  }
}

NEST small(int n, float *a, float *b) { overwritten(n / 100, a, b); }

NEST upwards(int n, float *a, float *b) {
  fesetround(FE_UPWARD);
  overwritten(n, a, b);
}

int main(void) {
  volatile int n = 250000;
  resetBuffers(1, false);
  CASE(n, fresh(Floats, n * sizeof(float)), fresh(Floats, n * sizeof(float)));
  printHash();
  return 0;
}
