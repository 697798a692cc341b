// Stores that fill records between them become stores of whole vectors.
//
// RUN: %nu-cc -O3 --target=x86_64-linux-gnu -march=x86-64-v4 -c %s -o %t.o --nu-print=scheduled 2>&1 | FileCheck %s
// RUN: %same-as-clang

#include "../Hazards/Inputs/hazard.h"

// CHECK-LABEL: func @colours(
// CHECK: nu.store {{.*}} : vector<96xi8>
NEST colours(int n, const uint8_t *grey, uint8_t *rgb) {
  for (int i = 0; i < n; i++) {
    rgb[3 * i + 2] = grey[i] * 3;
    rgb[3 * i] = (grey[i] + rgb[3 * i + 1]) / 2;
    rgb[3 * i + 1] = 255 - grey[i];
  }
}

// CHECK-LABEL: func @refined(
// CHECK-COUNT-2: nu.store {{.*}} : vector<16xf64>
NEST refined(int n, const double *coarse, double *fine) {
  for (int y = 0; y < n / 2; y++)
    for (int x = 0; x < n / 2; x++) {
      fine[2 * y * n + 2 * x] += coarse[y * n + x];
      fine[(2 * y + 1) * n + 2 * x] = 2 * coarse[y * n + x];
      fine[2 * y * n + 2 * x + 1] -= coarse[y * n + x];
      fine[(2 * y + 1) * n + 2 * x + 1] *= coarse[y * n + x];
    }
}

// The second store needs the first from memory.
// CHECK-NOT: vector<32xf32>
NEST readBack(int n, const float *in, float *pairs, float *other) {
  for (int i = 0; i < n; i++) {
    pairs[2 * i] = in[i];
    other[i] = 1;
    pairs[2 * i + 1] = pairs[2 * i] * in[i];
  }
}

void test(int n) {
  int cells = n * n;
  TRY(colours(cells, bytes(cells), bytes(3 * cells)));
  TRY(refined(n, doubles(cells), doubles(cells)));
  TRY(readBack(cells, floats(cells), floats(2 * cells), floats(cells)));
}
