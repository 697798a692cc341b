// RUN: %build
// RUN: %t default
// RUN: %t affinity
// RUN: env OMP_PROC_BIND=true %t bound
// RUN: env OMPI_COMM_WORLD_LOCAL_SIZE=4096 %t 1
// RUN: env MPI_LOCALNRANKS=4096 %t 1
// RUN: env SLURM_STEP_TASKS_PER_NODE='4096(x2)' %t 1
// RUN: env MPI_LOCALNRANKS=4096 OMP_NUM_THREADS=3 %t 3
// RUN: env OMP_NUM_THREADS=5,2 %t 5
// RUN: env OMP_NUM_THREADS=' 5 , 2 ' %t 5
// RUN: env OMP_NUM_THREADS=5 OMP_THREAD_LIMIT=3 %t 3 2>&1 | count 0
// RUN: env OMP_NUM_THREADS=65536 OMP_THREAD_LIMIT=3 %t 3
//
// These would abort libomp.
// RUN: env OMP_NUM_THREADS= %t 1 2>&1 | FileCheck %s
// RUN: env OMP_NUM_THREADS=auto %t 1 2>&1 | FileCheck %s
// RUN: env OMP_NUM_THREADS=-1 %t 1 2>&1 | FileCheck %s
// RUN: env OMP_NUM_THREADS=4, %t 1 2>&1 | FileCheck %s
// RUN: env OMP_NUM_THREADS=4x %t 1 2>&1 | FileCheck %s
// For counts like these it would allocate gigabytes.
// RUN: env OMP_NUM_THREADS=1431655765 %t 1 2>&1 | FileCheck %s
// RUN: env OMP_NUM_THREADS=2,1431655765 %t 1 2>&1 | FileCheck %s
// CHECK: nu: warning: OMP_NUM_THREADS='{{.*}}' is no number of threads; using 1

#include "services.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

static cpu_set_t allowed;

static void checkAffinity(long index, long thread) {
  cpu_set_t own;
  sched_getaffinity(0, sizeof own, &own);
  assert(CPU_EQUAL(&own, &allowed));
}

int main(int argc, char **argv) {
  if (!strcmp(argv[1], "affinity")) {
    CPU_SET(sched_getcpu(), &allowed);
    sched_setaffinity(0, sizeof allowed, &allowed);
  }
  sched_getaffinity(0, sizeof allowed, &allowed);
  long threads = team(Heavy), expected = atol(argv[1]);
  assert(expected ? threads == expected : threads <= CPU_COUNT(&allowed));
  if (strcmp(argv[1], "bound"))
    each(100, Heavy, checkAffinity);
}
