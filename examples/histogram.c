// A histogram of bytes, in two ways.
//
//   nu-cc -O2 --nu-target=opencl histogram.c -o histogram && ./histogram
//   -n1000000

#include <nu.h>
#include <stdio.h>
#include <stdlib.h>

enum { Bins = 256 };

#pragma nu config("n")
static int length = 1 << 22;

static void countDirectly(int n, const unsigned char *bytes, unsigned *counts) {
#pragma nu nuwork(256)
  for (int i = 0; i < n; i++)
#pragma nu atomic
    counts[bytes[i]]++;
}

/// Each group counts in its own memory first, where fewer work-items contend.
#pragma nu kernel
static void countInGroups(int n, const unsigned char *bytes, unsigned *counts) {
#pragma nu local(own)
  unsigned own[Bins];
  long bin = nu_local_id(0);
  own[bin] = 0;
#pragma nu barrier
  for (long i = nu_global_id(0); i < n; i += nu_global_size(0))
#pragma nu atomic
    own[bytes[i]]++;
#pragma nu barrier
#pragma nu atomic
  counts[bin] += own[bin];
}

int main(void) {
  unsigned char *bytes = malloc(length);
  unsigned plain[Bins] = {0}, direct[Bins] = {0}, grouped[Bins] = {0};
  for (int i = 0; i < length; i++) {
    bytes[i] = i % 2 ? 'e' : rand();
    plain[bytes[i]]++;
  }

  countDirectly(length, bytes, direct);
#pragma nu call(NuDefaultDevice, grid(64 * Bins), group(Bins))
  countInGroups(length, bytes, grouped);

  int wrong = 0;
  for (int bin = 0; bin < Bins; bin++)
    wrong += direct[bin] != plain[bin] || grouped[bin] != plain[bin];
  printf("%d bytes, %d wrong bins\n", length, wrong);
  free(bytes);
  return wrong != 0;
}
