// Variables that a kernel reaches by more than one way.

// RUN: %on-threads
// RUN: not %t.cpu bound 2>&1 | FileCheck %s --check-prefix=BOUND
// RUN: not %t.cpu record 2>&1 | FileCheck %s --check-prefix=BOUND
// RUN: %on-threads -O0
// RUN: %if opencl %{ %on-device %}

// BOUND: nu: error: the kernel at aliases.c:{{.*}} writes through a pointer to a variable that is read once

#include "Inputs/checks.h"

static void storeThroughPointers(void) {
  int x = 1, *p = &x, total = 0, *q = &total;
#pragma nu team(2, 4)
  {
    if (nu_global_id(0) == 3)
      *p = 42;
#pragma nu atomic
    *q += 1;
  }
  EXPECT(x == 42 && total == 8);

  int shared, *toShared = &shared, seen[8];
#pragma nu team(1, 8)
  {
    int own = (int)nu_global_id(0), *toOwn = &own;
    if (own == 3)
      *toShared = 7;
#pragma nu barrier
    seen[own] = *toShared + *toOwn;
  }
  EXPECT(seen[0] == 7 && seen[7] == 14);
}

int flag, length = 4;

#pragma nu kernel
void publish(int *target, int *seen) {
  if (nu_global_id(0) == 0)
    *target = 5;
#pragma nu barrier
  if (nu_global_id(0) < length)
    seen[nu_global_id(0)] = flag;
}

__attribute__((noinline)) void publishTo(int *target) {
  int seen[4];
#pragma nu call(NuDefaultDevice, grid(4), group(4))
  publish(target, seen);
  EXPECT(seen[3] == 5);
}

typedef struct {
  long count;
  int *data;
} List;

#pragma nu kernel
void replace(const List *list, List *other, const List *with) {
  *other = *with;
  list->data[0] = 1;
}

__attribute__((noinline)) void replaceIn(List *list, List *other, List *with) {
#pragma nu call(NuDefaultDevice, grid(1), group(1))
  replace(list, other, with);
}

static void writeBesidePointers(void) {
  int cells[4] = {0};
  struct {
    int before[4];
    int *data;
    int after[4];
  } record = {.data = cells};
#pragma nu team(1, 4)
  {
    long i = nu_global_id(0);
    record.before[i] = 1;
    record.after[i] = 2;
    record.data[i] = 3;
  }
  EXPECT(record.before[3] + record.after[3] + cells[3] == 6);
}

typedef struct {
  int isList;
  union {
    List *list;
    long constant;
  };
} Coefficient;

#pragma nu kernel
void evaluate(const Coefficient *c, long *values) {
  long i = nu_global_id(0);
  values[i] = c->isList ? c->list->data[i] : c->constant;
}

static void skipGarbagePointers(List *list) {
  Coefficient cases[] = {{0, .constant = 4096}, {1, .list = list}};
  for (int which = 0; which < 2; ++which) {
    long values[4];
#pragma nu call(NuDefaultDevice, grid(4), group(4))
    evaluate(&cases[which], values);
    EXPECT(values[0] == (which ? 1 : 4096));
  }
}

int main(int count, char **arguments) {
  const char *fault = count > 1 ? arguments[1] : "";
  storeThroughPointers();
  publishTo(*fault == 'b' ? &length : &flag);
  int cells[4] = {0};
  List lists[3] = {{4, cells}, {4, cells}, {4, cells}};
  replaceIn(&lists[0], &lists[*fault != 'r'], &lists[2]);
  writeBesidePointers();
  skipGarbagePointers(lists);
}
