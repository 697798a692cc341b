// Source for ranks gives the sequential program's bits, and sends only halos.

// REQUIRES: mpi
// RUN: clang-22 -O1 -ffp-contract=off %S/nests.c -lm -o %t.host && %t.host > %t.expected
// DEFINE: %{build} = LEVEL=-O1 %through-source -O2 -ffp-contract=off --nu-target=mpi
// RUN: env %{build} %S/nests.c -o %t.c-nests
// RUN: env EMIT=fortran %{build} %S/nests.c -o %t.f-nests
// RUN: %t.c-nests | diff %t.expected -
// RUN: env NU_EAGER=1 OMP_NUM_THREADS=2 %on-ranks 2 %t.c-nests | diff %t.expected -
// RUN: env NU_EAGER=1 %on-ranks 3 %t.c-nests | diff %t.expected -
// RUN: env NU_EAGER=1 %on-ranks 8 %t.c-nests | diff %t.expected -
// RUN: env NU_EAGER=1 %on-ranks 1 %t.f-nests | diff %t.expected -
// RUN: env NU_EAGER=1 %on-ranks 3 %t.f-nests | diff %t.expected -
// RUN: env NU_EAGER=1 %on-ranks 8 %t.f-nests | diff %t.expected -

// The ranks that one file starts serve another, in either language.
// RUN: nu-cc -O2 --nu-target=mpi --emit=c %s -DMAIN -o %t.main.c
// RUN: mpicc -fopenmp -c %t.main.c -o %t.main.o
// RUN: mpicc -c %s -DCOUNTER -o %t.counter.o
// RUN: env %{build} %s %t.main.o %t.counter.o -o %t
// RUN: %on-ranks 3 %t | FileCheck %s
// RUN: mpicc -c %s -DCOUNTER -DFORTRAN -o %t.counter.o
// RUN: env EMIT=fortran %{build} %s %t.main.o %t.counter.o -o %t
// RUN: %on-ranks 3 %t | FileCheck %s

// Fortran that starts the ranks itself also lets a child end.
// RUN: env EMIT=fortran %{build} %s -DFORKS -o %t
// RUN: env NU_EAGER=1 %on-ranks 2 %t

// A forked child computes alone, and its exit leaves the ranks running.
// CHECK: the child ends with 0
// Rank 0 has one neighbour, which gets 1,000 doubles in each of two sweeps.
// CHECK: a step sends 16000 bytes
// CHECK-NOT: step

void relax(int steps, double a[][1000], double b[][1000]);
long takeSentBytes(void);

#ifdef MAIN
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static double a[1501][1000], b[1501][1000];

int main(void) {
  if (fork() == 0) {
    relax(20, a, b);
    exit(takeSentBytes() != 0);
  }
  int status = 1;
  wait(&status);
  printf("the child ends with %d\n", status);
  relax(20, a, b);
  long before = takeSentBytes();
  relax(21, a, b);
  printf("a step sends %ld bytes\n", takeSentBytes() - before);
}
#elif defined(FORKS)
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static int cells[64][64];

int main(void) {
  if (fork() == 0)
    exit(0);
  wait(NULL);
  for (int i = 0; i < 64; ++i)
    for (int j = 0; j < 64; ++j)
      cells[i][j] += i * j;
  return cells[63][2] != 126;
}
#elif defined(COUNTER)
#include <mpi.h>

static long sent;

long takeSentBytes(void) {
  long bytes = sent;
  sent = 0;
  return bytes;
}

#ifdef FORTRAN
void pmpi_isend_f08_(void *, int *, void *, void *, void *, void *, void *,
                     void *);
void mpi_isend_f08_(void *cells, int *count, void *type, void *to, void *tag,
                    void *world, void *request, void *error) {
  sent += *count;
  pmpi_isend_f08_(cells, count, type, to, tag, world, request, error);
}
#else
int MPI_Isend(const void *buf, int count, MPI_Datatype datatype, int dest,
              int tag, MPI_Comm comm, MPI_Request *request) {
  sent += count;
  return PMPI_Isend(buf, count, datatype, dest, tag, comm, request);
}
#endif
#else
void relax(int steps, double a[][1000], double b[][1000]) {
  for (int t = 0; t < steps; ++t) {
    for (int i = 1; i < 1500; ++i)
      for (int j = 0; j < 1000; ++j)
        b[i][j] = (a[i - 1][j] + a[i + 1][j]) / 2;
    for (int i = 1; i < 1500; ++i)
      for (int j = 0; j < 1000; ++j)
        a[i][j] = (b[i - 1][j] + b[i + 1][j]) / 2;
  }
}
#endif
