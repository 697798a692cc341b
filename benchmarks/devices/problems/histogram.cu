// A thread for each byte.

#include "../support/by-hand.cuh"

__global__ void tally(int n, const uint8_t *bytes, int *counts) {
  if (int i = GLOBAL_ID(x); i < n)
    atomicAdd(&counts[bytes[i]], 1);
}

extern "C" void count(int n, const uint8_t *bytes, int *counts) {
  OnDevice<uint8_t> values(bytes, n);
  OnDevice<int> bins(counts, 256);
  launch(tally, blocks(n, 256), 256, n, values, bins);
  bins.copyTo(counts);
}
