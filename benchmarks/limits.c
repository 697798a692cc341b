// Prints the limits of this machine's cores, in bytes a second: what their
// multiply-adds compute, what they read from memory, and what they update
// there.

#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#if defined(__AVX512F__)
enum { VectorBytes = 64 };
#elif defined(__AVX__)
enum { VectorBytes = 32 };
#else
enum { VectorBytes = 16 };
#endif
enum {
  Chains = 12,
  Rounds = 4000000,
  Streams = 4,
  Count = (1 << 26) / VectorBytes
};

typedef double Vector __attribute__((vector_size(VectorBytes)));

static Vector *data;
static volatile double sink, factor = 0.5;

static double compute(void) {
#pragma omp parallel
  {
    double by = factor;
    Vector sums[Chains];
    for (int i = 0; i < Chains; i++)
      sums[i] = data[i] + i;
    for (int round = 0; round < Rounds; round++)
      for (int i = 0; i < Chains; i++)
        sums[i] = sums[i] * by + by;
    for (int i = 0; i < Chains; i++)
      for (int lane = 0; lane < VectorBytes / 8; lane++)
        sink = sums[i][lane];
  }
  return 1.0 * omp_get_max_threads() * Rounds * Chains * VectorBytes;
}

static double readAll(void) {
#pragma omp parallel
  {
    Vector sum = {0};
#pragma omp for
    for (int i = 0; i < Count; i++)
      for (int stream = 0; stream < Streams; stream++)
        sum += data[stream * Count + i];
    for (int lane = 0; lane < VectorBytes / 8; lane++)
      sink = sum[lane];
  }
  return 1.0 * Streams * Count * VectorBytes;
}

static double updateAll(void) {
#pragma omp parallel for
  for (int i = 0; i < Count; i++)
    for (int stream = 0; stream < Streams; stream++)
      data[stream * Count + i] += 1;
  return 1.0 * Streams * Count * VectorBytes;
}

static double measure(double (*run)(void)) {
  double best = 0;
  for (int round = 0; round < 10; round++) {
    double start = omp_get_wtime();
    double bytes = run();
    best = fmax(best, bytes / (omp_get_wtime() - start));
  }
  return best;
}

int main(void) {
  data = aligned_alloc(VectorBytes, sizeof(Vector) * Streams * Count);
  if (!data)
    return 1;
  for (int i = 0; i < Streams * Count; i++)
    data[i] = (Vector){0};
  printf("%.0f ", measure(compute));
  printf("%.0f ", measure(readAll));
  printf("%.0f\n", measure(updateAll));
  return 0;
}
