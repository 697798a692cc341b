// Rotations and byte swaps reach nests on each target. They, reversals of bits
// and saturating sums reach source.

// RUN: nu-cc -O3 --target=x86_64-linux-gnu -march=x86-64-v4 --nu-report -fno-vectorize -S -emit-llvm %s -o - 2> %t.report | FileCheck %s
// RUN: grep -c "vectorised 'i'" %t.report | grep -x 3
// RUN: clang-22 -O1 %s -o %t.host && %t.host > %t.expected
// RUN: %nu-cc -O2 %s -o %t && %t | diff %t.expected -
// RUN: nu-cc -O2 --nu-target=opencl,cuda,hip,cpu -c %s -o %t.o
// RUN: %through-source -O2 %s -o %t && %t | diff %t.expected -

#include <stdint.h>
#include <stdio.h>

enum { Count = 20011 };

#define MIX(bits)                                                              \
  __attribute__((noinline)) void mix##bits(int n, const uint64_t *in,          \
                                           uint64_t *out) {                    \
    for (int i = 0; i < n; i++) {                                              \
      uint##bits##_t a = in[i], b = in[i + 1], count = i;                      \
      uint64_t sum = __builtin_bswap##bits(a);                                 \
      sum = sum * 3 + __builtin_rotateleft##bits(a, count);                    \
      sum = sum * 3 + __builtin_rotateright##bits(b, count);                   \
      sum = sum * 3 + __builtin_elementwise_fshl(a, b, count);                 \
      sum = sum * 3 + __builtin_elementwise_fshr(a, b, count);                 \
      out[i] = sum;                                                            \
    }                                                                          \
  }

MIX(16)
MIX(32)
MIX(64)
// CHECK-DAG: @llvm.bswap.v{{[0-9]+}}i32
// CHECK-DAG: @llvm.fshl.v{{[0-9]+}}i32

static void mixOthers(int n, const uint64_t *in, uint64_t *out) {
  for (int i = 0; i < n; i++)
    out[i] = __builtin_elementwise_add_sat(in[i], in[i + 1]) ^
             __builtin_elementwise_sub_sat(in[i], in[i + 1]) ^
             __builtin_bitreverse64(in[i]);
}

int main(void) {
  static uint64_t in[Count + 1], out[4][Count];
  for (int i = 1; i <= Count; i++)
    in[i] = in[i - 1] * 6364136223846793005 + 1442695040888963407;
  mix16(Count, in, out[0]);
  mix32(Count, in, out[1]);
  mix64(Count, in, out[2]);
  mixOthers(Count, in, out[3]);
  for (int i = 0; i < Count; i++)
    printf("%lx %lx %lx %lx\n", out[0][i], out[1][i], out[2][i], out[3][i]);
}
