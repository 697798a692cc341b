// A whole program stays within what its launcher gives it, with the same bits.
//
// RUN: nu-cc -O2 -D_GNU_SOURCE %s -o %t && clang-22 -O2 -D_GNU_SOURCE %s -o %t.clang
// RUN: %t.clang > %t.expected
// RUN: %t | diff %t.expected -
//
// On one core, it starts no thread.
// RUN: %python -c "import os; print(max(os.sched_getaffinity(0)))" > %t.core
// RUN: xargs -a %t.core -I CORE taskset -c CORE %t | diff %t.expected -

#include "Inputs/guest.h"

int main(void) {
  printf("%a\n", work());
  return countThreads() > countCores();
}
