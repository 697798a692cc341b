// A call takes from the device only what its summary lists. Each array has
// 1,000,000 bytes.
//
// REQUIRES: opencl
// RUN: clang-22 -O2 %s %S/Inputs/edges.c -o %t.clang && %t.clang > %t.expected
// DEFINE: %{build} = nu-cc -O2 --nu-target=opencl
// DEFINE: %{run} = env NU_EAGER=1 NU_STATS=1 %t 2> %t.stats | diff %t.expected -
//
// RUN: %{build} --nu-summaries %s %S/Inputs/edges.c -o %t && %{run}
// RUN: FileCheck %s --check-prefix=KNOWN < %t.stats
// KNOWN: launches=20 to_device=1000{{...}} to_host=2000{{...}} fallbacks=0
//
// RUN: clang-22 -O2 -c %S/Inputs/edges.c -o %t.o
// RUN: %{build} --nu-summaries %s %t.o -o %t && %{run}
// RUN: FileCheck %s --check-prefix=MISSING < %t.stats
// MISSING: launches=20 to_device=1000{{....}} to_host=1999{{....}} fallbacks=0

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

void wrapEdges(int n, double *u);

__attribute__((noinline)) static clock_t diffuse(int n, double *u, double *v) {
  clock_t last = 0;
  for (int step = 0; step < 10; step++) {
    for (int i = 1; i < n - 1; i++)
      v[i] = (u[i - 1] + u[i] + u[i + 1]) / 3;
    for (int i = 1; i < n - 1; i++)
      u[i] = v[i] + step;
    wrapEdges(n, u);
    last = clock();
    printf("step %d: %a\n", step, u[n / 2]);
  }
  return last;
}

int main(int argc, char **argv) {
  int n = 124999 + argc;
  double *u = malloc(n * sizeof *u), *v = calloc(n, sizeof *v), sum = 0;
  for (volatile int i = 0; i < n; i++)
    u[i] = i % 17;
  diffuse(n, u, v);
  for (int i = 0; i < n; i++)
    sum += u[i] * (i % 5) + v[i];
  printf("%a\n", sum);
  free(u);
  free(v);
}
