// Compiled nests on resident and on protected memory.
//
// REQUIRES: opencl
// RUN: nu-cc -O2 --nu-target=opencl -I %root/runtime/include %s -o %t
// RUN: %t | FileCheck %s

#include <nu.h>
#include <stdio.h>
#include <stdlib.h>

enum { Count = 1 << 18, Bytes = Count * sizeof(int) };

#define NEST static __attribute__((noinline)) void

NEST add(int n, const int *from, int *to) {
  for (int i = 0; i < n; i++)
    to[i] = from[i] + 1;
}

/// The guard asks whether `to` can be copied.
NEST mark(int n, const int *from, int *to) {
#pragma nu nuwork(64)
  for (int i = 0; i < n; i++)
    if (from[i] > 0)
      to[i] = i;
}

typedef struct {
  int rows, columns, *cells;
} Table;

/// The caller gives up before the nest's own guard: the row that it probes skips
/// the loads of `columns` and `cells`.
NEST firstRow(const Table *table, int limit, int *restrict sums) {
#pragma nu nuwork(8)
  for (int i = 0; i < table->rows; i++)
    if (i < limit)
      for (int j = 0; j < table->columns; j++)
        sums[i] += table->cells[j];
}

static void report(const char *what, int value) {
  printf("%s: %d, after %.0f launches\n", what, value, nu_counter(NuLaunches));
  nu_reset_counter(NuLaunches);
}

int main(void) {
  volatile int n = Count;
  NuResident *buffer = nu_buffer_create(Bytes);
  int *cells = nu_buffer_data(buffer);
  for (int step = 0; step < 3; step++)
    add(n / 2, cells + step % 2 * n / 2, cells + !(step % 2) * n / 2);
  // CHECK: one pass each: 3, after 3 launches
  report("one pass each", *(const int *)nu_buffer_read(buffer, Bytes - 4, 4));

  // CHECK: overlapping: 12, after 0 launches
  add(n - 1, cells, cells + 1);
  report("overlapping", *(const int *)nu_buffer_read(buffer, 40, 4));

  // CHECK: given up: {{[0-9]+}}, after 1 launches
  // CHECK-NEXT: fresh
  add(n / 2, cells + n / 2, cells);
  int sums[9] = {0};
  Table table = {9, 1, cells};
  firstRow(&table, n / Count, sums);
  report("given up", sums[0]);
  puts(sums[0] == Count / 2 + 3 ? "fresh" : "stale");

  // CHECK: protected: 9, after 2 launches
  int *plain = aligned_alloc(1 << 16, Bytes);
  nu_protect(plain, Bytes);
  mark(n, cells, plain);
  mark(n, cells, plain);
  report("protected", ((volatile int *)plain)[9]);
  nu_unprotect(plain, Bytes);
  free(plain);
  nu_buffer_destroy(buffer);
  return 0;
}
