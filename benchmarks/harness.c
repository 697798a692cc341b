// Usage: PROGRAM full|small|tiny SECONDS
// Repeats the benchmark for about SECONDS, at least once, then prints the best
// time, a hash of the raw bytes of every array, the bytes that its operations
// compute, and those of the arrays that it leaves alone and that it changes.

#include "harness.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum Element { Double, Float, Integer };
enum { MaxArrays = 16 };

static struct Array {
  void *data;
  size_t bytes;
  enum Element element;
  uint64_t firstHash;
} arrays[MaxArrays];
static int arrayCount;
static enum { Full, Small, Tiny } size;
static bool isFirstRun = true;
static double computedBytes, readBytes, changedBytes;
static uint64_t randomState;
static double started, best = INFINITY;

static _Noreturn void fail(const char *message) {
  fprintf(stderr, "error: %s\n", message);
  exit(1);
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + 1e-9 * time.tv_nsec;
}

static double uniform(void) {
  randomState = randomState * 6364136223846793005U + 1442695040888963407U;
  return (randomState >> 11) * 0x1p-53;
}

static void *allocate(size_t bytes, enum Element element) {
  void *data = malloc(bytes);
  if (!data || arrayCount == MaxArrays)
    fail("cannot allocate an array");
  arrays[arrayCount++] = (struct Array){data, bytes, element};
  return data;
}

static uint64_t hashArray(struct Array array) {
  uint64_t hash = 0;
  for (size_t i = 0; i < array.bytes; i += sizeof hash) {
    uint64_t word = 0;
    memcpy(&word, (char *)array.data + i,
           array.bytes - i < sizeof word ? array.bytes - i : sizeof word);
    hash = ((hash << 23 | hash >> 41) ^ word) * 0x100000001b3U;
  }
  return hash;
}

int extent(int full, int small) {
  if (size == Tiny)
    return small < 16 ? (small + 1) / 2 : (int)(3 * log2(small)) - 8;
  return size == Small ? small : full;
}

void countOperations(double count, int bytes) { computedBytes = count * bytes; }

void startTimer(void) {
  for (int i = 0; isFirstRun && i < arrayCount; i++)
    arrays[i].firstHash = hashArray(arrays[i]);
  started = now();
}

void stopTimer(void) { best = fmin(best, now() - started); }

double *randomDoubles(int count) {
  double *data = allocate(count * sizeof *data, Double);
  for (int i = 0; i < count; i++)
    data[i] = uniform();
  return data;
}

float *randomFloats(int count) {
  float *data = allocate(count * sizeof *data, Float);
  for (int i = 0; i < count; i++)
    data[i] = (int)(uniform() * 0x1p24) * 0x1p-24F;
  return data;
}

uint8_t *randomBytes(int count) {
  uint8_t *data = allocate(count, Integer);
  for (int i = 0; i < count; i++)
    data[i] = uniform() * 256;
  return data;
}

int *randomInts(int count, int limit) {
  int *data = allocate(count * sizeof *data, Integer);
  for (int i = 0; i < count; i++)
    data[i] = uniform() * limit;
  return data;
}

static bool allFinite(struct Array array) {
  bool finite = true;
  if (array.element == Double)
    for (size_t i = 0; i < array.bytes / sizeof(double); i++)
      finite &= isfinite(((double *)array.data)[i]);
  if (array.element == Float)
    for (size_t i = 0; i < array.bytes / sizeof(float); i++)
      finite &= isfinite(((float *)array.data)[i]);
  return finite;
}

static uint64_t hashAndFreeArrays(void) {
  uint64_t hash = 0;
  while (arrayCount) {
    struct Array array = arrays[--arrayCount];
    // Infinities and NaNs spread, and would hide a wrong result.
    if (!allFinite(array))
      fail("a result is not finite");
    uint64_t own = hashArray(array);
    if (isFirstRun)
      *(own == array.firstHash ? &readBytes : &changedBytes) += array.bytes;
    hash = hash * 0x100000001b3U ^ own;
    free(array.data);
  }
  isFirstRun = false;
  return hash;
}

static uint64_t runOnce(void) {
  randomState = 1;
  benchmark();
  return hashAndFreeArrays();
}

int main(int argc, char **argv) {
  if (argc != 3)
    fail("expected 'full', 'small' or 'tiny', and the seconds to spend");
  if (strcmp(argv[1], "full") != 0)
    size = strcmp(argv[1], "small") == 0 ? Small : Tiny;
  double deadline = now() + strtod(argv[2], NULL);
  uint64_t hash = runOnce();
  while (now() < deadline)
    if (runOnce() != hash)
      fail("the result changed from one run to the next");
  printf("%.9f %016llx %.0f %.0f %.0f\n", best, (unsigned long long)hash,
         computedBytes, readBytes, changedBytes);
  return 0;
}
