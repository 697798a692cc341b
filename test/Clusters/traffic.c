// What the ranks send, and how much memory each takes.

// REQUIRES: mpi
// RUN: nu-cc -O2 --nu-target=mpi %s -o %t
// RUN: env NU_EAGER=1 %on-ranks 2 %t | FileCheck %s -D#P=2 -DGATHERS=2
// RUN: env NU_EAGER=1 %on-ranks 3 %t | FileCheck %s -D#P=3 -DGATHERS=5
// RUN: env NU_EAGER=1 %on-ranks 8 %t | FileCheck %s -D#P=8 -DGATHERS=28
// RUN: %on-ranks 4 %python %S/Inputs/peak-memory.py 160 %t large | FileCheck %s --check-prefix=LARGE

// A step sends 1,001 doubles of one row each way between neighbours.
// CHECK: a step: 0 to devices, 0 to the host, [[#mul(16016,P-1)]] between ranks, in [[#mul(2,P-1)]] messages
// On a torus the first and last rank are neighbours too.
// CHECK: rows: [[#mul(2,P)]]
// CHECK: rows: [[#mul(2,P-1)]]
// A pivot's row goes to the other ranks, and now and then rows move for balance.
// CHECK: within three rows for each pivot and rank: 1
// Each of P ranks gets the others' parts once, in log P rounds and not P - 1.
// CHECK: an all-gather: [[#P-1]] copies, in [[GATHERS]] messages

// Of two buffers of 192 MiB, each of four ranks holds 96 MiB.
// LARGE-DAG: sum 25165824
// LARGE-DAG: rank 0 is within 160 MiB
// LARGE-DAG: rank 1 is within 160 MiB
// LARGE-DAG: rank 2 is within 160 MiB
// LARGE-DAG: rank 3 is within 160 MiB

#include <nu.h>

#include <stdio.h>
#include <stdlib.h>

#define KERNEL __attribute__((noinline)) static

KERNEL void fill(long count, double *a) {
  for (long i = 0; i < count; ++i)
    a[i] = 1;
}

KERNEL void step(long n, long m, const double *from, double *to) {
  for (long i = 1; i < n - 1; ++i)
    for (long j = 1; j < m - 1; ++j)
      to[i * m + j] = (from[i * m + j - 1] + from[i * m + j + 1] +
                       from[(i - 1) * m + j] + from[(i + 1) * m + j]) /
                      4;
}

KERNEL void stepOnTorus(int n, int m, const double *from, double *to) {
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < m; ++j)
      to[i * m + j] = from[(i + n - 1) % n * m + j] + from[(i + 1) % n * m + j];
}

KERNEL void stepClamped(int n, int m, const double *from, double *to) {
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < m; ++j)
      to[i * m + j] = from[(i > 0 ? i - 1 : 0) * m + j] +
                      from[(i < n - 1 ? i + 1 : n - 1) * m + j];
}

KERNEL void findPaths(int n, int m, double *a) {
  for (int k = 0; k < n; ++k)
    for (int i = 0; i < n; ++i)
      for (int j = 0; j < n; ++j)
        a[i * m + j] = a[i * m + j] < a[i * m + k] + a[k * m + j]
                           ? a[i * m + j]
                           : a[i * m + k] + a[k * m + j];
}

KERNEL long countOnes(long count, const double *a) {
  long total = 0;
  for (long i = 0; i < count; ++i)
    total += a[i] == 1;
  return total;
}

KERNEL void mix(long n, const double *from, double *to) {
  for (long i = 0; i < n; ++i) {
    double sum = 0;
    for (long j = 0; j < n; ++j)
      sum += from[j] - from[i];
    to[i] = sum;
  }
}

static void resetCounters(void) {
  const NuCounter counters[] = {NuBytesToDevice, NuBytesToHost,
                                NuBytesBetweenRanks, NuMessages};
  nu_wait();
  for (int next = 0; next < 4; ++next)
    nu_reset_counter(counters[next]);
}

int main(int count, char **arguments) {
  long rows = count > 1 ? 6144 : 803, columns = count > 1 ? 4096 : 1002;
  size_t bytes = rows * columns * sizeof(double);
  double *a = nu_buffer_data(nu_buffer_create(bytes)),
         *b = nu_buffer_data(nu_buffer_create(bytes));
  fill(rows * columns, a);
  fill(rows * columns, b);
  for (int t = 0; t < 16; ++t) {
    step(rows, columns, a, b);
    step(rows, columns, b, a);
  }
  if (count > 1)
    return !printf("sum %ld\n", countOnes(rows * columns, a));

  // Commands wait in their batches, so these count the messages with data.
  resetCounters();
  step(rows, columns, a, b);
  printf("a step: %.0f to devices, %.0f to the host, %.0f between ranks, in "
         "%.0f messages\n",
         nu_counter(NuBytesToDevice), nu_counter(NuBytesToHost),
         nu_counter(NuBytesBetweenRanks), nu_counter(NuMessages));

  double rowBytes = (double)columns * sizeof(double);
  void (*const steps[])(int, int, const double *, double *) = {stepOnTorus,
                                                               stepClamped};
  for (int which = 0; which < 2; ++which) {
    steps[which](rows, columns, a, b);
    steps[which](rows, columns, b, a);
    resetCounters();
    steps[which](rows, columns, a, b);
    printf("rows: %.0f\n", nu_counter(NuBytesBetweenRanks) / rowBytes);
  }
  int ranks = atoi(getenv("OMPI_COMM_WORLD_SIZE"));
  resetCounters();
  findPaths(rows, columns, a);
  printf("within three rows for each pivot and rank: %d\n",
         nu_counter(NuBytesBetweenRanks) <= 3 * rows * rowBytes * (ranks - 1));

  enum { Bodies = 3072 };
  a = nu_buffer_data(nu_buffer_create(Bodies * sizeof(double)));
  b = nu_buffer_data(nu_buffer_create(Bodies * sizeof(double)));
  mix(Bodies, a, b);
  mix(Bodies, b, a);
  resetCounters();
  mix(Bodies, a, b);
  printf("an all-gather: %.0f copies, in %.0f messages\n",
         nu_counter(NuBytesBetweenRanks) / (Bodies * sizeof(double)),
         nu_counter(NuMessages));
}
