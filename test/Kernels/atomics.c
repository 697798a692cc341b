// Every kind of atomic update is exact under contention.

// RUN: %on-threads
// RUN: %on-threads -O0
// RUN: %if opencl %{ %on-device %}

#include "Inputs/checks.h"

#include <math.h>

enum { Count = 200000, Bins = 5 };

#define MIN(a, b) ((a) < (b) ? (a) : (b))
static long max(long a, long b) { return a > b ? a : b; }

typedef struct {
  signed char small, least;
  unsigned short half, most;
  int up, down, masked, lowest;
  unsigned flipped, highest;
  long wide, widest;
  unsigned long bits;
  float sum, floor;
  double debt, ceiling;
} Cells;

// Sums of small whole numbers are exact in any order.
#define UPDATE(ATOMIC, cells, x)                                               \
  ATOMIC(cells).small += (x);                                                  \
  ATOMIC(cells).least = MIN((cells).least, (signed char)((x) >> 3));           \
  ATOMIC(cells).half--;                                                        \
  ATOMIC if ((unsigned short)(x) > (cells).most)(cells).most =                 \
      (unsigned short)(x);                                                     \
  ATOMIC++(cells).up;                                                          \
  ATOMIC(cells).down = (cells).down - (x) % 5;                                 \
  ATOMIC(cells).masked &= (x) | 0x7ffffff0;                                    \
  ATOMIC(cells).lowest = MIN((x) - 1000, (cells).lowest);                      \
  ATOMIC(cells).flipped ^= (x);                                                \
  ATOMIC(cells).highest =                                                      \
      (cells).highest > 2U * (x) ? (cells).highest : 2U * (x);                 \
  ATOMIC(cells).wide += 1000L * (x);                                           \
  ATOMIC(cells).widest = max((cells).widest, 1000L * (x));                     \
  ATOMIC(cells).bits |= 1UL << (x) % 61;                                       \
  ATOMIC(cells).sum += (x) % 4;                                                \
  ATOMIC(cells).floor = fminf((cells).floor, (float)-(x));                     \
  ATOMIC(cells).debt -= (x);                                                   \
  ATOMIC(cells).ceiling = fmax((x) / 3.0, (cells).ceiling)
#define ATOMICALLY _Pragma("nu atomic")
#define PLAINLY

static int values[Count];
static Cells wanted[Bins], got[Bins];

static void reset(Cells *cells) {
  memset(cells, 0, sizeof got);
  for (int bin = 0; bin < Bins; ++bin)
    cells[bin].masked = -1;
}

static void check(void) {
  EXPECT(!memcmp((char *)got, (char *)wanted, sizeof got));
  reset(got);
}

static void update(Cells *cells, int x) { UPDATE(ATOMICALLY, *cells, x); }

#pragma nu kernel
static void updateAll(Cells *cells) {
  int x = values[nu_global_id(0)];
  update(cells + x % Bins, x);
}

static void testKinds(void) {
  reset(wanted);
  reset(got);
  for (int i = 0; i < Count; ++i) {
    UPDATE(PLAINLY, wanted[values[i] % Bins], values[i]);
  }
#pragma nu call(0, grid(Count), group(64))
  updateAll(got);
  check();
#pragma nu nuwork(64)
  for (int i = 0; i < Count; ++i)
    update(&got[(unsigned)values[i] % Bins], values[i]);
  check();
#pragma nu parallel
  for (int i = 0; i < Count; ++i)
    update(&got[(unsigned)values[i] % Bins], values[i]);
  check();
  for (int i = 0; i < Count; ++i)
    update(&got[(unsigned)values[i] % Bins], values[i]);
  check();
}

static void testGroupMemory(void) {
  static Cells each[Count / 100], wantedEach[Count / 100];
#pragma nu team(Count / 100, 100)
  {
#pragma nu local(cells)
    Cells cells;
    if (nu_local_id(0) == 0)
      memset(&cells, 0, sizeof cells);
#pragma nu barrier
    update(&cells, values[nu_global_id(0)]);
#pragma nu barrier
    if (nu_local_id(0) == 0)
      memcpy(&each[nu_group_id(0)], &cells, sizeof cells);
  }
  for (int i = 0; i < Count; ++i) {
    UPDATE(PLAINLY, wantedEach[i / 100], values[i]);
  }
  EXPECT(!memcmp((char *)each, (char *)wantedEach, sizeof each));
}

//===----------------------------------------------------------------------===//
// What bounds the subscript of a histogram
//===----------------------------------------------------------------------===//

static int keys[Count], counts[256], fixed[256];
static unsigned char bytes[Count];

static void byType(int n, const unsigned char *key, int *count) {
#pragma nu nuwork(64)
  for (int i = 0; i < n; ++i)
#pragma nu atomic
    count[key[i]]++;
}

static void byDeclaration(int n, const int *key) {
#pragma nu nuwork(64) dmine(2)
  for (int i = 0; i < n; ++i)
#pragma nu atomic
    fixed[key[i]]++;
}

static void byParameter(int n, int bins, const int *key, int count[bins]) {
#pragma nu nuwork(64)
  for (int i = 0; i < n; ++i)
#pragma nu atomic
    count[key[i]]++;
}

static void byAssumption(int n, int bins, const int *key, int *count) {
#pragma nu nuwork(64)
  for (int i = 0; i < n; ++i)
#pragma nu assume(key[i] >= 0 && key[i] < bins)
#pragma nu atomic
    count[key[i]]++;
}

#pragma nu kernel
static void kernelByParameter(int bins, const int *key, int count[bins]) {
#pragma nu atomic
  count[key[nu_global_id(0)]]++;
}

#pragma nu kernel
static void kernelByAssumption(int bins, const int *key, int *count) {
  int bin = key[nu_global_id(0)];
#pragma nu assume(0 <= bin && bins > bin)
#pragma nu atomic
  count[bin]++;
}

#pragma nu kernel
static void kernelByData(const int *key, int *count) {
#pragma nu atomic
  count[key[nu_global_id(0)]]++;
}

static void checkCounts(int *count) {
  EXPECT_SAME(count, counts, 256);
  memset(count, 0, sizeof counts);
}

static void testHistograms(void) {
  for (int i = 0; i < Count; ++i)
    ++counts[keys[i] = bytes[i] = i % 3 ? 255 : values[i] % 256];
  int *count = allocate(sizeof counts);
  byType(Count, bytes, count);
  checkCounts(count);
  byDeclaration(Count, keys);
  checkCounts(fixed);
  byParameter(Count, 256, keys, count);
  checkCounts(count);
  byAssumption(Count, 256, keys, count);
  checkCounts(count);
#pragma nu call(0, grid(Count), group(64))
  kernelByParameter(256, keys, count);
  checkCounts(count);
#pragma nu call(0, grid(Count), group(64))
  kernelByAssumption(256, keys, count);
  checkCounts(count);

#pragma nu call(0, grid(Count), group(64))
  kernelByData(keys, count);
  checkCounts(count);
  free(count);

  long total = 0, wantedTotal = 0;
#pragma nu nuwork(4, 16)
  for (int i = 0; i < Count / 100; ++i)
    for (int j = 0; j < 100; ++j)
#pragma nu atomic
      total += values[100 * i + j];
  for (int i = 0; i < Count; ++i)
    wantedTotal += values[i];
  EXPECT(total == wantedTotal);
}

int main(void) {
  for (int i = 0; i < Count; ++i)
    values[i] = (int)draw();
  testKinds();
  testGroupMemory();
  testHistograms();
}
