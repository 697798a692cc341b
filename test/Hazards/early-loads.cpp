// A pointer or a bound is read ahead of a nest only if that cannot fault, however
// the loops and their function end.
//
// RUN: env WIDTHS=widest %same-as-cxx
// RUN: nu-c++ -O2 --nu-report -c %s -o %t.o 2>&1 | FileCheck %s

#include <cstdio>
#include <cstdlib>

#include <sys/mman.h>

#define NEST [[gnu::noinline]] static void

namespace {
struct Table {
  double *cells;
};
struct Done {};
} // namespace

constexpr int side = 200;
static double first[side * side], second[side * side], third[side * side];

[[gnu::noinline]] static void stopIf(bool isDone) {
  if (isDone)
    throw Done();
}

NEST endless(int n, Table *weights, double *__restrict c, double *a) {
  for (int step = 0;; step++) {
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) {
        if (weights)
          c[i * n + j] = weights->cells[j];
        else
          c[i * n + j] += a[j * n + i];
      }
    stopIf(step == 1);
  }
}

NEST endlessSecond(int n, bool both, double *__restrict c, double *a) {
  for (int step = 0;; step++) {
    stopIf(step == 2);
    for (int i = 0; i < n * n; i++)
      c[i] /= 3;
    if (!both)
      continue;
    for (int i = 0; i < n * n; i++)
      a[i] += c[i];
  }
}

NEST checkedInSibling(int n, int have, Table *m, double *c, double *b) {
  // CHECK: [[@LINE+1]]:3: remark: optimised
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++) {
      if (j >= have)
        throw Done();
      b[i * n + j] = j;
    }
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++)
        c[i * n + j] += b[i * n + k] * m->cells[k * n + j];
  }
}

NEST checkedEarlier(int n, int from, Table *m, double *c) {
  // CHECK: [[@LINE+1]]:3: remark: optimised
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      if (i < from)
        throw Done();
      c[i * n + j] += m->cells[j * n + i];
    }
}

NEST checkedUnderCondition(int n, int mode, Table *m, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      if (mode > 0) {
        c[i * n + j] = 1;
        if (mode + j > 3)
          throw Done();
      }
      if (j > 9)
        c[i * n + j] += m->cells[j * n + i];
    }
}

[[gnu::noinline]] static void releaseIf(bool isUnused, double **table) {
  if (isUnused)
    munmap(static_cast<void *>(table), 4096);
}

NEST fromPivotRow(int n, double **rows) {
  double *pivot = rows[0];
  releaseIf(n == 0, rows);
  for (int i = 1; i < n; i++)
    for (int j = 0; j < n; j++)
      rows[i][j] += pivot[j] / 3;
}

NEST inHandler(int n, int have, Table *a, Table *c) {
  try {
    for (int i = 0; i < n; i++) {
      if (i >= have)
        throw 1;
      a->cells[i] = 0;
    }
  } catch (int) {
    // CHECK: [[@LINE+1]]:5: remark: optimised
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        c->cells[i * n + j] += a->cells[j * n + i];
  }
}

NEST afterHandler(int n, int have, double *a, double *c) {
  try {
    for (int i = 0; i < n * n; i++) {
      if (i >= have)
        throw 1;
      a[i] /= 3;
    }
  } catch (...) {
    a[0] = 5;
  }
  // CHECK: [[@LINE+1]]:3: remark: optimised
  for (int i = 0; i < n * n; i++)
    c[i] += a[i] / 7;
}

template <typename Run>
static void attempt(Run run) {
  for (int i = 0; i < side * side; i++)
    first[i] = i % 7, second[i] = i % 5, third[i] = i % 3;
  try {
    run();
  } catch (Done) {
    printf("thrown: ");
  }
  double hash = 0;
  for (int i = 0; i < side * side; i++)
    hash += (first[i] + 3 * second[i] + 7 * third[i]) * (i % 13);
  printf("%a\n", hash);
}

int main() {
  volatile int n = side;
  Table one{first}, two{second}, three{third};
  for (volatile int isGood = 0; isGood < 2; isGood = isGood + 1) {
    Table *table = isGood ? &three : nullptr;
    attempt([&] { endless(n, table, first, second); });
    attempt([&] { endlessSecond(n, isGood, first, second); });
    attempt([&] { checkedInSibling(n, isGood ? n : 3, table, first, second); });
    attempt([&] { checkedEarlier(n, !isGood, table, first); });
    attempt([&] { checkedUnderCondition(n, !isGood, table, first); });
    attempt([&] { inHandler(n, isGood * n, &one, &two); });
    attempt([&] { afterHandler(n, isGood ? n * n : 9, first, second); });
    auto **rows =
        static_cast<double **>(mmap(nullptr, 4096, PROT_READ | PROT_WRITE,
                                    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    for (long i = 0; i < side; i++)
      rows[i] = first + i * side;
    attempt([&] { fromPivotRow(isGood * n, rows); });
  }
}
