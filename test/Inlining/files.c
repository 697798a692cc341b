// Files of C share their functions through a folder.
//
// RUN: rm -rf %t && mkdir %t && cd %t && cp %S/Inputs/helpers.c .
// DEFINE: %{cc} = nu-cc -O2 -ffp-contract=off "--nu-bodies=my bodies"
// DEFINE: %{host} = clang-22 -ffp-contract=off helpers.c %s -o host && ./host > expected
//
// RUN: not %{cc} -c %s -o main.o 2>&1 | FileCheck %s --check-prefix=EARLY
// EARLY: error: cannot inline 'spread': it has no body in this file
//
// RUN: %{host}
// RUN: %{cc} -fPIC -shared helpers.c -o libhelpers.so
// RUN: %{cc} -g --nu-report -c %s -o main.o 2>&1 | FileCheck %s
// RUN: clang-22 main.o %t/libhelpers.so -o main
// RUN: env NU_STATS=1 ./main 2> stats | diff expected - && grep fallbacks=0 stats
//
// A library that was replaced, even by another compiler, is called.
// RUN: sed -i s/0.25/0.75/ helpers.c && %{host}
// RUN: clang-22 -ffp-contract=off -fPIC -shared helpers.c -o libhelpers.so
// RUN: env NU_STATS=1 ./main 2> stats | diff expected - && grep fallbacks=2 stats
//
// A damaged folder offers nothing.
// RUN: sed -i s/helpers/helpets/ "my bodies"/*.bc
// RUN: not %{cc} -c %s -o main.o 2>&1 | FileCheck %s --check-prefix=EARLY
// RUN: truncate -s 100 "my bodies"/*.bc
// RUN: not %{cc} -c %s -o main.o 2>&1 | FileCheck %s --check-prefix=EARLY

#include <stdio.h>

struct Triple {
  double x, y, z;
};

double mix(double x, double y);
struct Triple spread(double x);

__attribute__((noinline)) void unasked(int n, double *a, const double *b) {
  // CHECK: files.c:[[#@LINE+1]]:3: remark: optimised:
  for (int i = 0; i < n; i++)
    a[i] = mix(b[i], b[i + 1]);
}

__attribute__((noinline)) struct Triple named(struct Triple given) {
#pragma nu inline(spread, mix)
  return spread(given.z);
}

int main(void) {
  static double a[500], b[501] = {1, 2, 3};
  unasked(500, a, b);
  printf("%a %a %a\n", a[1], a[499], named((struct Triple){1, 2, 5}).z);
  return 0;
}
