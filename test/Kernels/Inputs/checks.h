//===- checks.h - What the tests of kernels share -------------------------===//

#ifndef NU_TEST_KERNELS_INPUTS_CHECKS_H
#define NU_TEST_KERNELS_INPUTS_CHECKS_H

#include <nu.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__attribute__((noinline)) static void expect(int holds, int line,
                                             const char *text) {
  if (holds)
    return;
  fprintf(stderr, "line %d: not %s\n", line, text);
  exit(1);
}

#define EXPECT(condition) expect(condition, __LINE__, #condition)
#define EXPECT_SAME(a, b, count) EXPECT(!memcmp(a, b, (count) * sizeof *(a)))

static inline unsigned draw(void) {
  static unsigned long state = 1;
  state = state * 6364136223846793005UL + 1442695040888963407UL;
  return state >> 33;
}

/// Zeros whose size the compiler cannot see.
__attribute__((noinline, unused)) static void *allocate(size_t bytes) {
  void *volatile memory = calloc(bytes, 1);
  return memory;
}

#endif // NU_TEST_KERNELS_INPUTS_CHECKS_H
