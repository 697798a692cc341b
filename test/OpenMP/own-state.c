// What a thread keeps for itself is not taken for the team's.
//
// RUN: env WIDTHS=widest %same-as-clang -fopenmp -Wno-pass-failed
// RUN: nu-cc -O3 -fopenmp -Wno-pass-failed -Xclang -llvm-verify-each -c %s -o %t.o

#include "../Hazards/Inputs/hazard.h"

static int weigh(double x) {
  x = x / sqrt(1 + x * x) + 1 / (3 + x);
  return (int)(1000 * (x / (2 + x * x) + 1 / (3 + x * x)));
}

static void printTotal(int *sums) {
  int total = 0;
  for (int k = 0; k < 12; k++)
    total += sums[k];
  printf("%d\n", total);
}

NEST ticket(int n, const double *x, const int *key, int *sums) {
  int next = 0;
#pragma omp parallel num_threads(3)
  {
    int mine;
#pragma omp critical
    mine = next++;
#pragma omp for
    for (int i = 0; i < n; i++)
      sums[mine * 4 + (key[i] & 3)] += weigh(x[i]);
  }
  printTotal(sums);
}

NEST earlierShare(int n, const double *x, const int *key, int *sums) {
#pragma omp parallel num_threads(3)
  {
    int mine = 0;
#pragma omp for schedule(static)
    for (int t = 0; t < 3; t++)
      mine = t;
#pragma omp for
    for (int i = 0; i < n; i++)
      sums[mine * 4 + (key[i] & 3)] += weigh(x[i]);
  }
  printTotal(sums);
}

NEST reducedArray(int n, const double *x, const int *key, int *sums) {
#pragma omp parallel for simd reduction(+ : sums[ : 4])
  for (int i = 0; i < n; i++)
    sums[key[i] & 3] += weigh(exp(x[i]));
}

NEST cancelled(int n, const double *x, int *out) {
#pragma omp parallel num_threads(1)
  {
    int own = 0;
#pragma omp for collapse(2)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) {
        if (x[j] > 5) {
#pragma omp cancel for
        }
        own += weigh(x[i]);
      }
    *out = own;
  }
}

#define SWEEP(from, to, weight)                                                \
  for (int y = 1; y < n - 1; y++)                                              \
    for (int x = 1; x < n - 1; x++)                                            \
  (to)[y * n + x] =                                                            \
      (weight) * ((from)[(y - 1) * n + x] + (from)[(y + 1) * n + x] +          \
                  (from)[y * n + x + 1])

NEST orphaned(int n, double *u, double *v) {
  for (int t = 0; t < 9; t++) {
#pragma omp for
    SWEEP(u, v, 0.3);
#pragma omp single
#pragma omp parallel for
    SWEEP(v, u, 0.3);
  }
}

/// The first thread has another weight.
NEST mastered(int n, double *u, double *v) {
#pragma omp parallel
  {
    double weight = 0.25;
#pragma omp master
    weight = 0.2;
    for (int t = 0; t < 9; t++) {
#pragma omp for schedule(static)
      SWEEP(u, v, weight);
#pragma omp for schedule(static)
      SWEEP(v, u, weight);
    }
  }
}

void omp_set_num_threads(int count);

static void callOrphaned(int n, double *u, double *v) {
#pragma omp parallel
  orphaned(n, u, v);
}

void test(int n) {
  omp_set_num_threads(3);
  TRY(ticket(n, doubles(n), subscripts(n), (int[12]){0}));
  TRY(earlierShare(n, doubles(n), subscripts(n), (int[12]){0}));
  TRY(reducedArray(n, doubles(n), subscripts(n), ints(4)));
  TRY(cancelled(n, doubles(n), ints(1)));
  TRY(callOrphaned(n, doubles(n * n), doubles(n * n)));
  TRY(mastered(n, doubles(n * n), doubles(n * n)));
}
