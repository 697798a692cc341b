// The program runs once, and a rank that fails ends the job.

// REQUIRES: mpi
// RUN: nu-cc -O2 --nu-target=mpi %s -DLIBRARY -shared -fPIC -lm -o %t.so
// RUN: nu-cc -O2 --nu-target=mpi %s %t.so -lm -o %t
// RUN: echo 7 | env NU_EAGER=1 NU_STATS=1 %on-ranks 3 %t 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not='{{start|read|child|end}}'
// CHECK-DAG: start
// CHECK-DAG: read 7
// CHECK-DAG: EDOM from the last rank: 1
// CHECK-DAG: kernel 3 after 2
// A program that rank 0 starts is no rank.
// CHECK-DAG: start
// CHECK-DAG: child
// CHECK-DAG: end 4
// CHECK-DAG: launches=2 {{.*}} messages={{[1-9]}}

// RUN: echo 0 | env NU_EAGER=1 not %on-ranks 3 %t 2>&1 | FileCheck %s --check-prefix=TRAP
// TRAP: rank 2 {{.*}} exited on signal 8

// RUN: echo -1 | env NU_EAGER=1 not %on-ranks 2 %t 2>&1 | FileCheck %s --check-prefix=STATUS
// STATUS: Exit code: 5

// RUN: nu-cc -O2 --nu-target=mpi+opencl %s -DLIBRARY -DEMPTY -lm -o %t.gpus
// RUN: not %on-ranks 1 %t.gpus : -n 1 env OCL_ICD_VENDORS=%t.none %t.gpus 2>&1 \
// RUN:   | FileCheck %s --check-prefix=DEVICE
// DEVICE: nu: error: {{(rank 1: )?}}opencl:

#include <nu.h>

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { Count = 100000 };

#ifdef LIBRARY
void takeRoots(int n, const double *from, double *to) {
  for (int i = 0; i < n; ++i)
    to[i] = sqrt(from[i]);
}
#ifdef EMPTY
int main(void) {}
#endif
#else
void takeRoots(int n, const double *from, double *to);

static double values[Count], roots[Count];
static long numbers[Count];

__attribute__((constructor)) static void start(void) { puts("start"); }

__attribute__((destructor)) static void end(void) {
  values[0] = 16;
  takeRoots(Count, values, roots);
  printf("end %g\n", roots[0]);
}

int main(int count, char **arguments) {
  if (count > 1)
    _Exit(dprintf(1, "child\n") < 0);
  int input = 0;
  if (scanf("%d", &input) != 1 || input < 0)
    return 5;
  printf("read %d\n", input);

  values[Count - 1] = -1;
  errno = 0;
  takeRoots(Count, values, roots);
  printf("EDOM from the last rank: %d\n", errno == EDOM);

#pragma nu nuwork(64)
  for (long i = 0; i < Count; ++i)
    numbers[i] = (i + 2 * Count) / (i == Count - 1 ? input : Count);
#pragma nu team(1, 1)
  {
    numbers[1] = numbers[Count / 2] + 1;
  }
  printf("kernel %ld after %ld\n", numbers[1], numbers[Count / 2]);

  char command[4096];
  snprintf(command, sizeof command, "'%s' again", arguments[0]);
  return system(command);
}
#endif
