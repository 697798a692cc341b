// Small sizes and short rows take the original loops, which is not a fallback.
// Overlapping arrays do too, which is.
//
// RUN: %nu-cc -O3 %s -o %t
// RUN: env NU_STATS=1 NU_EAGER=1 OMP_NUM_THREADS=2 %t 600 600 0 2>&1 | FileCheck %s --check-prefix=SCHEDULED
// RUN: env NU_STATS=1 NU_EAGER=1 OMP_NUM_THREADS=2 %t 10 10 0 2>&1 | FileCheck %s --check-prefix=PLAIN
// RUN: env NU_STATS=1 NU_EAGER=1 OMP_NUM_THREADS=2 %t 360000 1 0 2>&1 | FileCheck %s --check-prefix=PLAIN
// RUN: env NU_STATS=1 NU_EAGER=1 OMP_NUM_THREADS=2 %t 600 600 1 2>&1 | FileCheck %s --check-prefix=FALLBACK
// RUN: env NU_STATS=1 NU_EAGER=1 OMP_NUM_THREADS=2 %t 600 600 2 2>&1 | FileCheck %s --check-prefix=SCHEDULED

// SCHEDULED: launches=1 {{.*}} fallbacks=0
// PLAIN: launches=0 {{.*}} fallbacks=0
// FALLBACK: launches=0 {{.*}} fallbacks=1

#include <stdlib.h>

__attribute__((noinline)) void scale(int rows, int columns, const float *in,
                                     float *out) {
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++)
      out[i * columns + j] = 3 * in[i * columns + j] + 1;
}

// The guard knows where the last block ends, so the arrays may touch.
__attribute__((noinline)) void inBlocks(int rows, int columns, const float *in,
                                        float *out) {
  for (int top = 0; top < rows; top += 8)
    for (int i = 0; i < 8; i++)
      for (int j = 0; j < columns; j++)
        out[(top + i) * columns + j] = 3 * in[(top + i) * columns + j] + 1;
}

float data[720000];

int main(int argc, char **argv) {
  int kind = atoi(argv[3]);
  (kind == 2 ? inBlocks : scale)(atoi(argv[1]), atoi(argv[2]), data,
                                 data + (kind == 1 ? 5 : 360000));
  return 0;
}
