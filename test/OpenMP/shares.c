// Each thread's share of a worksharing loop is optimised.
//
// RUN: %same-as-clang -fopenmp
// RUN: nu-cc -O3 -mavx2 -fopenmp --nu-report -c %s -o %t.o 2>&1 | FileCheck %s
// REQUIRES: x86_64

#include "../Hazards/Inputs/hazard.h"

#include <omp.h>

NEST collapsed(int n, int m, const double *a, const double *b, double *c) {
  // CHECK: .c:[[@LINE+1]]:1: remark: optimised: tiled {{.*}} interleaved 'i'; vectorised 'j'{{$}}
#pragma omp parallel for collapse(2)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < n; k++)
        c[i * m + j] += a[i * n + k] * b[k * m + j];
}

NEST threeDeep(int n, double *a, long *last) {
  long sum = 0, at = -1;
#pragma omp parallel for collapse(3) reduction(+ : sum) lastprivate(at)
  for (int i = n - 1; i > 0; i -= 2)
    for (unsigned j = 1; j < 6; j++)
      for (long k = 0; k < n / 3 + 1; k++) {
        a[(i * 6 + j) * n + k] += i - k;
        sum += at = i * j + k;
      }
  *last = n > 1 ? sum + at : 0;
}

static double pull(double x) { return x / sqrt(1 + x * x) + 1 / (3 + x); }

NEST permuted(int n, const int *to, double *a, double *b) {
  // CHECK: .c:[[@LINE+1]]:1: remark: optimised: 4 iterations of 'i' side by side
#pragma omp parallel for
  for (long i = 0; i < n; i++)
    a[to[i]] += pull(pull(pull(b[to[i]])));
}

/// The directive says nothing of memory that is one thread's.
NEST ownBins(int n, const int *key, const double *x, int *bins) {
#pragma omp parallel num_threads(3)
  {
    int *own = bins + omp_get_thread_num() * SubscriptLimit;
    // CHECK: .c:[[@LINE+1]]:1: remark: optimised: 4 iterations of 'i' side by side; updates in order
#pragma omp for
    for (int i = 0; i < n; i++)
      own[key[i] % 3] += (int)(1000 * pull(pull(pull(x[i]))));
  }
}

/// Nor of a team of one, which some programs rely on.
NEST loneThread(int n, int isSafe, const int *key, const double *x,
                double *bins) {
#pragma omp parallel for if (isSafe)
  for (int i = 0; i < n; i++)
    bins[key[i]] += pull(pull(pull(x[i])));
}

NEST loneRecurrence(int n, int shift, double *a, double *b) {
#pragma omp parallel for if (!shift)
  for (int i = 0; i < n; i++)
    a[i + shift] = pull(pull(pull(exp(b[i]))));
}

NEST atomicBins(int n, const int *key, const double *x, int *bins) {
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    int amount = (int)(1000 * pull(pull(pull(x[i]))));
#pragma omp atomic
    bins[key[i] % 2] += amount;
  }
}

NEST critical(int n, int *sum) {
  // CHECK: .c:[[@LINE+1]]:1: remark: left as written: it has an OpenMP construct that Nu does not model ('critical')
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
#pragma omp critical
    *sum += i;
  }
}

static int *backwards(int n) {
  int *order = ints(n);
  for (int i = 0; i < n; i++)
    order[i] = n - 1 - i;
  return order;
}

void test(int n) {
  int m = n + 3;
  TRY(collapsed(n, m, doubles(n * n), doubles(n * m), doubles(n * m)));
  TRY(threeDeep(n, doubles(6 * n * n), fresh(SmallInt64s, sizeof(long))));
  TRY(permuted(n, backwards(n), doubles(n), doubles(n)));
  TRY(ownBins(n, subscripts(n), doubles(n), ints(3 * SubscriptLimit)));
  TRY(loneThread(n, 0, subscripts(n), doubles(n), doubles(SubscriptLimit)));
  TRY(loneRecurrence(n, 1, doubles(n + 1), doubles(n)));
  TRY(double *a = doubles(n + 1); loneRecurrence(n, 1, a, a));
  TRY(atomicBins(n, subscripts(n), doubles(n), ints(2)));
  TRY(critical(n, ints(1)));
}
