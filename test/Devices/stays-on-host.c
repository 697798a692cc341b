// The report names each optimised nest that a device target leaves on the host.
//
// RUN: nu-cc -O2 --nu-target=opencl --nu-report -c %s -o %t.o 2>&1 | FileCheck %s
// RUN: nu-cc -O2 --nu-target=mpi --nu-report -c %s -o %t.o 2>&1 | FileCheck %s
// RUN: nu-cc -O2 --nu-report -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=HOST
// HOST-NOT: not offloaded
//
// RUN: nu-cc -O2 --nu-target=mpi -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=RANKS

void directed(int n, double *a) {
#pragma nu parallel
  // CHECK: [[@LINE+1]]:3: remark: not offloaded: it has directives, but no 'nuwork'
  for (int i = 0; i < n; i++)
    a[i] *= 2;
}

void rows(int n, double **a, double **b) {
  // CHECK: [[@LINE+1]]:3: remark: not offloaded: rows that are reached through pointers
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i][j] = b[j][i];
}

static double table[64];

void explicitly(void) {
  // RANKS: [[@LINE+1]]:{{.*}} warning: only rank 0 runs an explicit kernel
#pragma nu team(1, 1)
  {
    table[0] = 1;
  }
}
