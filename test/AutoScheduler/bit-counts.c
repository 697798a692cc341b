// A loop that counts bits becomes one operation. Its look-alikes stay loops.
//
// RUN: %nu-cc -O3 --target=x86_64-linux-gnu -march=icelake-server -fno-vectorize -S -emit-llvm %s -o - | FileCheck %s
// RUN: %same-as-clang

#include "../Hazards/Inputs/hazard.h"

#define COUNT(name, Word, test, ...)                                           \
  NEST name(int n, const Word *words, int *counts, Word *rests) {              \
    for (int i = 0; i < n; i++) {                                              \
      Word word = i % 5 ? words[i] >> i % 31 : 0;                              \
      int count = i % 3;                                                       \
      while (test) {                                                           \
        __VA_ARGS__;                                                           \
      }                                                                        \
      counts[i] = count;                                                       \
      rests[i] = word;                                                         \
    }                                                                          \
  }

COUNT(cleared, uint64_t, word, word &= word - 1, count++)
COUNT(clearedSigned, int32_t, word > 0, word &= word - 1, count++)
COUNT(added, uint32_t, word > 0, count += word & 1, word >>= 1)
COUNT(length, uint64_t, word != 0, word /= 2, count++)
COUNT(lengthSigned, int32_t, word > 0, word >>= 1, count++)
// CHECK-DAG: @llvm.ctpop.v{{[0-9]+}}i64
// CHECK-DAG: @llvm.ctpop.v{{[0-9]+}}i32
// CHECK-DAG: @llvm.ctlz.v{{[0-9]+}}i64
// CHECK-DAG: @llvm.ctlz.v{{[0-9]+}}i32

COUNT(halvedSigned, int32_t, word, word /= 2, count++)
COUNT(pairs, uint32_t, word, word >>= 2, count++)
COUNT(logarithm, uint32_t, word > 1, word >>= 1, count++)
COUNT(shiftedFirst, uint32_t, word, word >>= 1, count += word & 1)
COUNT(addedAndCleared, uint32_t, word, count += word & 1, word &= word - 1)
COUNT(capped, uint32_t, word &&count < 9, word &= word - 1, count++)

#define TRY_COUNT(name)                                                        \
  TRY(name(n * 250, bytes(n * 2000), ints(n * 250), bytes(n * 2000)))

void test(int n) {
  TRY_COUNT(cleared);
  TRY_COUNT(clearedSigned);
  TRY_COUNT(added);
  TRY_COUNT(length);
  TRY_COUNT(lengthSigned);
  TRY_COUNT(halvedSigned);
  TRY_COUNT(pairs);
  TRY_COUNT(logarithm);
  TRY_COUNT(shiftedFirst);
  TRY_COUNT(addedAndCleared);
  TRY_COUNT(capped);
}
