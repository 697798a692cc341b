// What runs in a lane that is not taken neither overflows nor shifts too far.

// RUN: clang-22 -O1 %s -o %t.host && %t.host > %t.expected
// RUN: nu-cc -O2 --emit=c %s -o %t.c
// RUN: gcc -fopenmp -fsanitize=undefined -fno-sanitize-recover=all %t.c -o %t -lm
// RUN: %t | diff %t.expected -

#include <limits.h>
#include <stdio.h>

enum { Count = 100003 };
static int starts[Count], limits[Count], results[Count];

#define TRY(...)                                                               \
  do {                                                                         \
    for (int i = 0; i < Count; i++) {                                          \
      int start = starts[i], limit = limits[i], result = 0;                    \
      __VA_ARGS__;                                                             \
      results[i] = result;                                                     \
    }                                                                          \
    print();                                                                   \
  } while (0)

__attribute__((noinline)) static void print(void) {
  unsigned hash = 0;
  for (int i = 0; i < Count; i++)
    hash = hash * 31 + results[i];
  printf("%x\n", hash);
}

int main(void) {
  for (int i = 0; i < Count; i++) {
    starts[i] = i % 3 ? i % 50 : INT_MAX;
    limits[i] = i % 3 ? i % 31 : -(i % 2);
  }
  TRY(result = start < 100 ? start * 3 + limit : start);
  TRY(if (start < 100) starts[i] = start + limit + 2);
  TRY(result = start < 32 ? limit >> start : 0);
  TRY(for (int k = 0; k < limit; k++) result = (unsigned)start << k);
  TRY(for (int k = start; k < limit; k += limit / 8 + 1) result++);
  TRY(for (result = start; result < 1000 + limit;) result = 2 * result + 1);
}
