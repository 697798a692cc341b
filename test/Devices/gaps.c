// Only written bytes return. While nests run, another thread counts in the bytes
// that they skip, and must lose no count.
//
// REQUIRES: opencl
// RUN: %same-on-device -pthread | FileCheck %s
// CHECK: nu: launches={{[1-9][0-9]+}} {{.*}} fallbacks=0
// RUN: %two-devices %t.nu | diff %t.expected -
// RUN: env NU_DEVICE_MEMORY=200K %t.nu | diff %t.expected -

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

enum { Side = 200, Cells = Side * Side, Rounds = 8 };

static struct {
  int own;
  char flag, counter;
  short other;
} records[Cells];
static int grid[Side][Side], next[Side][Side], sparse[Cells], keys[Cells];
static atomic_int isDone, passes;

static void fields(void) {
#pragma nu nuwork(64)
  for (int i = 0; i < Cells; i++) {
    records[i].own += i;
    records[i].flag = (char)~records[i].flag;
  }
}

/// `grid` is uploaded to be read, and only later written.
static void rows(int (*a)[Side], int (*b)[Side]) {
#pragma nu nuwork(64)
  for (int i = 0; i < Side; i++)
    keys[i] = a[i][7] + i;
  for (int t = 0; t < 3; t++) {
#pragma nu nuwork(4, 16)
    for (int i = 0; i < Side; i++)
      for (int j = 1; j < Side; j++)
        b[i][j] = a[i][j] + j;
    int (*old)[Side] = a;
    a = b;
    b = old;
  }
}

static void conditions(int round) {
#pragma nu nuwork(64)
  for (int i = 0; i < Cells; i++)
    if (keys[i] > 0 && i >= Side)
      sparse[i] = round;
}

/// It has a nest of its own on the same records.
static void *count(void *unused) {
  while (!isDone) {
    for (int i = 0; i < Side; i++) {
      ++records[i * Side + 1].counter;
      ++grid[i][0];
      ++next[i][0];
      ++sparse[i * Side];
    }
#pragma nu nuwork(64)
    for (int i = 0; i < Cells; i++)
      records[i].other = records[i].counter;
    ++passes;
  }
  return unused;
}

int main(void) {
  for (int i = 0; i < Cells; i++)
    keys[i] = i % 2;
  pthread_t thread;
  pthread_create(&thread, NULL, count, NULL);
  for (int round = 0; round < Rounds; round++) {
    fields();
    rows(grid, next);
    conditions(round);
  }
  isDone = 1;
  pthread_join(thread, NULL);

  int lost = 0;
  for (int i = 0; i < Side; i++)
    lost += records[i * Side + 1].counter != (char)passes ||
            records[i * Side + 1].other != (char)passes ||
            grid[i][0] != passes || next[i][0] != passes ||
            sparse[i * Side] != passes;
  printf("%d lost; %d %d %d %d\n", lost, records[Cells - 1].own, grid[9][9],
         next[9][9], sparse[Cells - 1]);
  return 0;
}
