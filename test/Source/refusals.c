// What source cannot hold gets an error at its line, and no file.

// RUN: rm -f %t.out
// DEFINE: %{refuse} = not nu-cc -O2 %s -o %t.out
// RUN: %{refuse} --emit=c -DASSEMBLY 2>&1 | FileCheck %s --check-prefix=ASSEMBLY
// RUN: %{refuse} --emit=c -DWIDE 2>&1 | FileCheck %s --check-prefix=WIDE
// RUN: %{refuse} --emit=c -fopenmp 2>&1 | FileCheck %s --check-prefix=OPENMP
// RUN: %{refuse} --emit=fortran -DPRINTS 2>&1 | FileCheck %s --check-prefix=PRINTS
// RUN: %{refuse} --emit=c --nu-target=mpi -DMPI 2>&1 | FileCheck %s --check-prefix=MPI
// RUN: %{refuse} --emit=c --nu-target=mpi+cuda 2>&1 | FileCheck %s --check-prefix=TARGET
// RUN: %{refuse} --emit=vhdl --nu-target=mpi 2>&1 | FileCheck %s --check-prefix=CIRCUIT
// RUN: %{refuse} --emit=c -DGROWS 2>&1 | FileCheck %s --check-prefix=GROWS
// RUN: %{refuse} --emit=c -DRECORD 2>&1 | FileCheck %s --check-prefix=RECORD
// RUN: %{refuse} --emit=fortran -DLOCAL 2>&1 | FileCheck %s --check-prefix=LOCAL
// RUN: %{refuse} --emit=fortran -DGLOBAL 2>&1 | FileCheck %s --check-prefix=GLOBAL
// RUN: not test -e %t.out
// TARGET: error: source cannot be written for the target 'mpi+cuda'
// CIRCUIT: error: a circuit cannot be written for the target 'mpi'

// RUN: cp %s %t.c && not nu-cc --emit=c %t.c -o %t.c 2>&1 | FileCheck %s --check-prefix=SAME
// RUN: cmp %s %t.c
// SAME: is both an input and the output

int printf(const char *format, ...);
int MPI_Finalize(void);
void keep(void *cells);
struct Triple {
  double x, y, z;
};
double length(struct Triple triple);

#ifdef GLOBAL
// GLOBAL: refusals.c:[[@LINE+1]]:1: error: {{.*}} 'line' must start at a multiple of 64 bytes
_Alignas(64) double line[8];
#endif

void scale(int n, double *a) {
  // OPENMP: refusals.c:[[@LINE+1]]:1: error: cannot write this as source: it has OpenMP directives of its own; leave out -fopenmp
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    a[i] *= 2;
#ifdef ASSEMBLY
  // ASSEMBLY: refusals.c:[[@LINE+1]]:3: error: cannot write this as source: it has assembly
  __asm__ volatile("nop");
#elif defined(WIDE)
  // WIDE: refusals.c:[[@LINE+1]]:{{[0-9]+}}: error: cannot write this as source: it has a value of the type
  a[0] = (double)(a[1] * (long double)a[2] + n);
#elif defined(PRINTS)
  // PRINTS: refusals.c:[[@LINE+1]]:3: error: cannot write this as Fortran: 'printf' takes any number of arguments, and is given a real
  printf("%d %g\n", n, a[0]);
#elif defined(MPI)
  // MPI: refusals.c:[[@LINE+1]]:3: error: {{.*}} cannot call 'MPI_Finalize'
  MPI_Finalize();
#elif defined(GROWS)
  for (int i = 0; i < n; i++)
    // GROWS: refusals.c:[[@LINE+1]]:{{.*}} it takes more and more of the stack
    keep(__builtin_alloca(24));
#elif defined(RECORD)
  // RECORD: refusals.c:[[@LINE+1]]:{{.*}} 'length' takes or returns a record
  a[0] = length((struct Triple){a[0], a[1], a[2]});
#elif defined(LOCAL)
  // LOCAL: refusals.c:{{[0-9]+}}:{{.*}} 'line' must start at a multiple of 64 bytes
  _Alignas(64) double line[8];
  keep(line);
#endif
}
