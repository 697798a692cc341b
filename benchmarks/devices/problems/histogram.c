// How often each value occurs among many bytes.

#include "../support/timing.h"

enum { Bins = 256 };

void count(int n, const uint8_t *bytes, int *counts);

#ifndef BY_HAND
void count(int n, const uint8_t *bytes, int *counts) {
#pragma nu nuwork(256)
  for (int i = 0; i < n; i++)
#pragma nu atomic
    counts[bytes[i]]++;
}
#endif

void benchmark(void) {
  int n = extent(1 << 26, 10001);
  uint8_t *bytes = randomBytes(n);
  int *counts = randomInts(Bins, 1);
  MEASURE_ONCE(count(n, bytes, counts), 0);
}
