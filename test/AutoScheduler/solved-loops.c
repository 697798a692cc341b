// An inner loop over integers gives way to LLVM's closed form or idiom.
//
// RUN: %nu-cc -O3 -g --target=x86_64-linux-gnu -march=icelake-server --nu-report -fno-vectorize -S -emit-llvm %s -o - 2> %t.report | FileCheck %s
// RUN: not grep "solved-loops.*left as written" %t.report
// RUN: %nu-cc -O2 -c -Xclang -llvm-verify-each -Rpass=loop-delete %s -o %t.o 2>&1 | not grep "^remark"
// RUN: %same-as-clang

#include "../Hazards/Inputs/hazard.h"

#define SOLVE(name, Word, start, ...)                                          \
  NEST name(int n, const Word *words, Word *results, Word *rests) {            \
    for (int i = 0; i < n; i++) {                                              \
      Word word = i % 5 ? (start) : 0, result = i % 3;                         \
      __VA_ARGS__;                                                             \
      results[i] = result;                                                     \
      rests[i] = word;                                                         \
    }                                                                          \
  }

// LLVM keeps these loops if their last word is wanted.
SOLVE(logarithm, uint32_t, words[i] >> i % 31, while (word >>= 1) result++;
      word = 0)
SOLVE(shiftedOut, uint64_t, words[i] << i % 63,
      for (; word; word <<= 1) result++;
      word = 0)
SOLVE(ones, uint8_t, words[i], for (; word; word &= word - 1) result++;
      word = 0)

SOLVE(reversed, uint32_t, words[i], result = 0;
      for (int k = 0; k < 32; k++, word >>= 1)
          result = result << 1 | (word & 1))
// CHECK-DAG: @llvm.ctlz.v{{[0-9]+}}i32
// CHECK-DAG: @llvm.cttz.v{{[0-9]+}}i64
// CHECK-DAG: @llvm.ctpop.v{{[0-9]+}}i8
// CHECK-DAG: @llvm.bitreverse.v{{[0-9]+}}i32

SOLVE(quotient, uint32_t, words[i] % 999, for (; word >= 7; word -= 7) result++)
SOLVE(series, uint16_t, words[i] % 999, while (word) result += word--)
SOLVE(wideSeries, uint64_t, words[i] % 999, while (word) result += word--)
SOLVE(offsetSeries, uint32_t, words[i],
      for (int k = word % 99; k > 0; k--) result += word++)
SOLVE(twoLoops, int32_t, words[i] % 2000, while (word < 0) word += 360;
      for (; word >= 360; word -= 360) result++)

// LLVM's answers to these need a table or an odd type, so they stay loops.
SOLVE(checksum, uint32_t, words[i],
      for (int k = 0; k < 8; k++)
          word = word >> 1 ^ (word & 1 ? 0xedb88320 : 0))
SOLVE(squares, uint32_t, words[i] % 99,
      for (; word; word--) result += word * word)

// The function's attributes do not fit a copy of its loop.
__attribute__((alloc_size(3))) void *allocate(int n, unsigned *words,
                                              int size) {
  for (int i = 0; i < n; i++) {
    unsigned word = words[i], length = 0;
    while (word >>= 1)
      length++;
    words[i] = length;
  }
  return malloc(size);
}

#define TRY_SOLVED(name)                                                       \
  TRY(name(n * 250, bytes(n * 2000), bytes(n * 2000), bytes(n * 2000)))

void test(int n) {
  TRY_SOLVED(logarithm);
  TRY_SOLVED(shiftedOut);
  TRY_SOLVED(ones);
  TRY_SOLVED(reversed);
  TRY_SOLVED(quotient);
  TRY_SOLVED(series);
  TRY_SOLVED(wideSeries);
  TRY_SOLVED(offsetSeries);
  TRY_SOLVED(twoLoops);
  TRY_SOLVED(checksum);
  TRY_SOLVED(squares);
}
