// What a problem's file gets beyond the harness. Each is built for the host, by
// Nu for a device (`ON_DEVICE`), and with hand-written kernels (`BY_HAND`).

#ifndef NU_BENCHMARKS_DEVICES_SUPPORT_TIMING_H
#define NU_BENCHMARKS_DEVICES_SUPPORT_TIMING_H

#include "harness.h"

#include <stdio.h>

/// The time in kernels since the last call.
#if defined(ON_DEVICE)
#include <nu.h>
enum { Repeats = 4 };
static double takeKernelSeconds(void) {
  double seconds = nu_counter(NuDeviceSeconds);
  nu_reset_counter(NuDeviceSeconds);
  return seconds;
}
#elif defined(BY_HAND)
enum { Repeats = 4 };
double takeKernelSeconds(void);
#else
enum { Repeats = 1 };
static double takeKernelSeconds(void) { return 0; }
#endif

/// Times `call`. `bytes` is the least that its kernels move if bandwidth is
/// what limits them, and otherwise zero.
#define MEASURE_ONCE(call, bytes)                                              \
  do {                                                                         \
    takeKernelSeconds();                                                       \
    startTimer();                                                              \
    call;                                                                      \
    stopTimer();                                                               \
    printf("kernels %.9f %.0f\n", takeKernelSeconds(), (double)(bytes));       \
  } while (0)

/// For a short call, which must be harmless to repeat.
#define MEASURE(call, bytes)                                                   \
  for (int run = 0; run < Repeats; run++)                                      \
  MEASURE_ONCE(call, bytes)

#endif // NU_BENCHMARKS_DEVICES_SUPPORT_TIMING_H
