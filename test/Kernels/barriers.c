// Teams, both barriers and the memory classes, with thousands of groups.

// RUN: %on-threads
// RUN: %on-threads -O0 -g -ftrivial-auto-var-init=pattern
// RUN: %if opencl %{ %on-device %}

#include "Inputs/checks.h"

enum { Groups = 3000, Size = 16, Items = Groups * Size };

static int sumOfGroup(int value) {
#pragma nu local(parts)
  int parts[Size];
  long own = nu_local_id(0);
  parts[own] = value;
  for (int half = Size / 2; half > 0; half /= 2) {
#pragma nu barrier
    if (own < half)
      parts[own] += parts[own + half];
  }
#pragma nu barrier
  return parts[0];
}

#pragma nu kernel
static void sumGroups(int n, const int *values, int *sums) {
  long i = nu_global_id(0);
  int sum = sumOfGroup(i < n ? values[i] : 0);
  if (nu_local_id(0) == 0)
    sums[nu_group_id(0)] = sum;
}

/// With a barrier, the grid is rounded up to whole groups.
static void testTreeSum(void) {
  int n = Items - 5, *values = allocate(n * sizeof(int));
  static int sums[Groups], wanted[Groups];
  for (int i = 0; i < n; ++i)
    wanted[i / Size] += values[i] = (int)(draw() % 1000);
#pragma nu call(0, grid(n), group(Size))
  sumGroups(n, values, sums);
  EXPECT_SAME(sums, wanted, Groups);
  free(values);
}

#pragma nu kernel
static void multiply(int n, const float *a, const float *b, float *c) {
#pragma nu local(left, right)
  float left[4][4], right[4][4], sum = 0;
  long x = nu_local_id(0), y = nu_local_id(1), i = nu_global_id(1),
       j = nu_global_id(0);
  for (int first = 0; first < n; first += 4) {
    left[y][x] = a[i * n + first + x];
    right[y][x] = b[(first + y) * n + j];
#pragma nu barrier
    for (int k = 0; k < 4; ++k)
      sum += left[y][k] * right[k][x];
#pragma nu barrier
  }
  c[i * n + j] = sum;
}

static void testTiles(int n) {
  size_t bytes = sizeof(float) * n * n;
  float *a = allocate(bytes), *b = allocate(bytes), *c = allocate(bytes);
  for (int i = 0; i < n * n; ++i) {
    a[i] = (float)(draw() % 100) / 7;
    b[i] = (float)(draw() % 100) / 9;
  }
#pragma nu call(0, grid(n, n), group(4, 4))
  multiply(n, a, b, c);
  for (int i = 0; i < n * n; ++i) {
    float sum = 0;
    for (int k = 0; k < n; ++k)
      sum += a[i / n * n + k] * b[k * n + i % n];
    EXPECT(c[i] == sum);
  }
  free(a);
  free(b);
  free(c);
}

/// Numbers, truth values, private and work-group arrays and swapped pointers
/// all outlive global barriers.
static void testLiveValues(int rounds) {
  static unsigned first[Items], second[Items], now[Items], next[Items],
      out[Items];
  for (int i = 0; i < Items; ++i)
    now[i] = first[i] = draw();
  static unsigned start[Items];
  memcpy(start, first, sizeof start);

#pragma nu team(Groups, Size)
  {
#pragma nu local(shared)
    unsigned shared[Size];
#pragma nu private(history)
    unsigned history[8];
    long i = nu_global_id(0), own = nu_local_id(0);
    unsigned *from = first, *to = second;
    double half = from[i] / 2.0;
    _Bool isOdd = from[i] & 1;
    shared[own] = from[i];
    for (int round = 0; round < rounds; ++round) {
      history[round] = to[i] = 3 * from[(i + 777) % Items] + round;
      unsigned *old = from;
      from = to;
      to = old;
#pragma nu globalbarrier
    }
    out[i] =
        history[i % rounds] + shared[Size - 1 - own] + (unsigned)half + isOdd;
  }

  static unsigned wanted[Items];
  for (int round = 0; round < rounds; ++round) {
    for (int i = 0; i < Items; ++i) {
      next[i] = 3 * now[(i + 777) % Items] + round;
      if (i % rounds == round)
        wanted[i] =
            next[i] + start[i ^ (Size - 1)] + start[i] / 2 + start[i] % 2;
    }
    memcpy(now, next, sizeof now);
  }
  EXPECT_SAME(out, wanted, Items);
  EXPECT_SAME(rounds % 2 ? second : first, now, Items);
}

/// The data decides how often the barriers are passed, and the variables that
/// are declared outside are shared.
static void testConvergence(void) {
  static int values[Items];
  for (int i = 0; i < Items; ++i)
    values[i] = i == 12345 ? 1000 : i % 7;
  int changes = 0, rounds = -1, total;
#pragma nu private(k)
  int k;
#pragma nu team(Groups, Size)
  {
    long i = nu_global_id(0);
    int seen = 0;
    for (k = 0;; ++k) {
      if (sumOfGroup(values[i] > 0) > 0 && nu_local_id(0) == 0) {
#pragma nu atomic
        ++changes;
      }
      values[i] /= 2;
#pragma nu globalbarrier
      if (changes == seen)
        break;
      seen = changes;
#pragma nu globalbarrier
    }
    if (i == Items - 1) {
      rounds = k;
      total = seen;
    }
  }
  EXPECT(rounds == 10 && changes == 3 * Groups + 7 && total == changes);
}

#pragma nu kernel
static void rotate(int n, int *restrict values, int rounds) {
  long i = nu_global_id(0);
  if (i >= n)
    return;
  for (int round = 0; round < rounds; ++round) {
    if (round % 3 == 1)
      continue;
    int value = values[(i + 1) % n];
#pragma nu globalbarrier
    values[i] = value;
#pragma nu globalbarrier
  }
}

/// No one waits for a work-item that has ended.
static void testEarlyReturn(int n, int size) {
  int *values = allocate(n * sizeof(int));
  for (int i = 0; i < n; ++i)
    values[i] = i;
#pragma nu call(0, grid(n + 100), group(size))
  rotate(n, values, 6);
  for (int i = 0; i < n; ++i)
    EXPECT(values[i] == (i + 4) % n);
  free(values);
}

int main(void) {
  testTreeSum();
  testTiles(200);
  testLiveValues(5);
  testConvergence();
  testEarlyReturn(10001, 7);
}
