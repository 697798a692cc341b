// Dynamic programmes: vectors along diagonals, and products of split points.
//
// RUN: %nu-cc -O3 --target=x86_64-linux-gnu -march=x86-64-v4 -c %s -o %t.o --nu-report 2>&1 | FileCheck %s
// RUN: env WIDTHS=widest %same-as-clang
// RUN: env WIDTHS=narrowest %same-as-clang

#include "../Hazards/Inputs/hazard.h"

#define LARGER(a, b) ((a) > (b) ? (a) : (b))

NEST commonSubsequence(int n, int m, const char *a, const char *b,
                       int *length) {
  // CHECK: [[@LINE+1]]:3: remark: schedule: {{.*}}i: vectorize(32); j: transpose(16)
  for (int i = 1; i < n; i++)
    for (int j = 1; j < m; j++)
      if (((a[i] ^ b[j]) & 3) == 0)
        length[i * m + j] = length[(i - 1) * m + j - 1] + 1;
      else
        length[i * m + j] =
            LARGER(length[(i - 1) * m + j], length[i * m + j - 1]);
}

NEST backwards(int n, int m, const double *cost, double *total, double *worst) {
  double seen = *worst;
  // CHECK: [[@LINE+1]]:3: remark: schedule: i: reduce(seen); {{.*}}j: transpose(8)
  for (int i = n - 3; i >= 0; i--)
    for (int j = m - 2; j >= 0; j--) {
      double sum = cost[i * m + j] +
                   0.4 * (total[(i + 2) * m + j + 1] + total[i * m + j + 1]);
      total[i * m + j] = sum;
      seen = fabs(sum) > seen ? fabs(sum) : seen;
    }
  *worst = seen;
}

NEST byLength(int n, const int *weight, int *cost) {
  // CHECK: [[@LINE+1]]:3: remark: optimised: tiled {{.*}}packed 'cost'; interleaved 'i'
  for (int length = 1; length < n; length++)
    for (int i = 0; i + length < n; i++) {
      int j = i + length, best = INT_MAX;
      for (int k = i; k < j; k++)
        if (cost[i * n + k] + cost[(k + 1) * n + j] < best)
          best = cost[i * n + k] + cost[(k + 1) * n + j];
      cost[i * n + j] = best + weight[j] - weight[i];
    }
}

// These sums keep their order, so the rows of a tile take their turns.
NEST countTrees(int n, float *ways) {
  // CHECK: [[@LINE+1]]:3: remark: optimised: tiled {{.*}}vectorised 'j'; threads on 'j'
  for (int i = n - 1; i >= 0; i--)
    for (int j = i + 1; j < n; j++)
      for (int k = i + 1; k < j; k++)
        ways[i * n + j] += 0.01F * ways[i * n + k] * ways[k * n + j];
}

NEST oneRow(int n, int m, const int *a, const int *b, int *row) {
  // CHECK: [[@LINE+1]]:3: remark: schedule: {{.*}}j: skew(i, 1); {{.*}}i: vectorize(64)
  for (int i = 1; i < n; i++) {
    int diagonal = row[0];
    row[0] = i;
    for (int j = 1; j < m; j++) {
      int above = row[j];
      row[j] = LARGER(diagonal + (a[i] == b[j]), LARGER(above, row[j - 1]) - 1);
      diagonal = above;
    }
  }
}

NEST byLastEnd(int n, const float *pairs, float *cost) {
  // CHECK: [[@LINE+1]]:3: remark: schedule: {{.*}}tile(48, 48)
  for (int gap = 2; gap < n; gap++)
    for (int i = 0, j = gap; j < n; i++, j++)
      for (int k = i + 1; k < j; k++)
        cost[i * n + j] +=
            0.01F * pairs[2 * j] * cost[i * n + k] * cost[k * n + j];
}

NEST overRecords(int n, int m, const double *pairs, double *table) {
  // CHECK: [[@LINE+1]]:3: remark: schedule: {{.*}}j: transpose(8)
  for (int i = 1; i < n; i++)
    for (int j = 1; j < m; j++)
      table[i * m + j] = pairs[2 * j] * table[(i - 1) * m + j] +
                         pairs[2 * j + 1] * table[i * m + j - 1];
}

void test(int n) {
  int m = 5 * n + 3;
  TRY(commonSubsequence(n, m, bytes(n), bytes(m), ints(n * m)));
  TRY(backwards(n, m, doubles(n * m), doubles(n * m), doubles(1)));
  TRY(byLength(n, ints(n), ints(n * n)));
  TRY(countTrees(n, floats(n * n)));
  TRY(oneRow(n, m, subscripts(n), subscripts(m), ints(m)));
  TRY(byLastEnd(n, floats(2 * n), floats(n * n)));
  TRY(overRecords(n, m, doubles(2 * m), doubles(n * m)));
}
