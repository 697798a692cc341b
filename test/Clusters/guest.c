// Under mpirun, the ranks of a machine together start no more threads than it has
// cores, and nests are fused across an exchange of other arrays.
//
// REQUIRES: mpi
// RUN: env OMPI_CC=nu-cc mpicc -O2 -D_GNU_SOURCE --nu-summaries --nu-report %s -o %t 2>&1 | FileCheck %s
// RUN: %on-ranks 1 env -u OMP_NUM_THREADS %t
// RUN: %on-ranks 3 env -u OMP_NUM_THREADS NU_STATS=2 %t 2>&1 | FileCheck %s --check-prefix=STATS
// STATS-COUNT-3: ran as written 1 time: a call between its nests may touch 'b'

#include "../Runtime/Inputs/guest.h"

#include <assert.h>
#include <mpi.h>
#include <unistd.h>

enum { Size = 100000, Halo = 4 };
static int rank, ranks;

static __attribute__((noinline)) void exchange(double *u, int n) {
  MPI_Sendrecv(u + n - Halo, Halo, MPI_DOUBLE, (rank + 1) % ranks, 0, u, Halo,
               MPI_DOUBLE, (rank + ranks - 1) % ranks, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
}

__attribute__((noinline)) void step(int n, const double *a, double *b,
                                    double *c, double *u) {
  // CHECK: guest.c:[[@LINE+1]]:3: remark: optimised: 2 nests are fused whenever 'exchange' can wait
  for (int i = 0; i < n; i++)
    b[i] = a[i] + i;
  exchange(u, n);
  for (int i = 0; i < n; i++)
    c[i] = a[i] + b[i];
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  int before = countThreads();
  assert(work() > 0);
  long share = sysconf(_SC_NPROCESSORS_ONLN) / ranks;
  assert(countThreads() - before < (share > 1 ? share : 1));

  static double a[Size], b[Size], c[Size], u[Size];
  volatile int n = Size;
  u[Size - Halo] = rank;
  step(n, a, b, c, u);
  assert(u[0] == (rank + ranks - 1) % ranks && c[1] == 1);
  step(n, a, b, c, b);
  assert(c[0] == Size - Halo && c[Halo] == Halo);
  MPI_Finalize();
}
