// None of this needs MPI.

// RUN: nu-cc -O2 --nu-target=mpi %s -o %t
// RUN: env NU_STATS=1 %t 2>&1 | FileCheck %s --check-prefix=ALONE
// RUN: llvm-readelf --needed-libs %t | FileCheck %s --check-prefix=NEEDED
// ALONE: to_device=0 to_host=0 fallbacks=0 messages=0
// NEEDED-NOT: libmpi

// RUN: env PMI_SIZE=2 not %t 2>&1 | FileCheck %s --check-prefix=LAUNCHER
// LAUNCHER: nu: error: this program needs Open MPI's mpirun

// RUN: not nu-cc --nu-target=cuda,mpi -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=ORDER
// RUN: not nu-cc --nu-target=mpi,cuda -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=ORDER
// ORDER: error: 'mpi' must be the first target, and only 'cpu' may follow; for a GPU on each rank, write 'mpi+cuda'
// RUN: not nu-cc --nu-target=mpi+abacus -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: error: unknown target 'abacus'

// RUN: nu-cc --nu-target=mpi -c %s -DCALLS -o %t.o -Xclang -verify

// RUN: nu-cc -O2 --nu-target=mpi --nu-write-schedule=%t.schedule -c %s -o %t.o
// RUN: nu-cc -O2 --nu-schedule=%t.schedule %s -o %t && %t
// RUN: not nu-cc -O2 --nu-target=opencl --nu-schedule=%t.schedule -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=GPU
// GPU: a loop under 'spread' runs on threads, and so needs the target 'mpi' or 'cpu'

int MPI_Init(int *count, char ***arguments);

static float grid[700][700];

int main(int count, char **arguments) {
#ifdef CALLS
  // expected-error@+1 {{only rank 0 runs the program, so it cannot call 'MPI_Init'}}
  MPI_Init(&count, &arguments);
#endif
  for (int i = 0; i < 700; ++i)
    for (int j = 0; j < 700; ++j)
      grid[i][j] = (float)(i - j * count);
  return grid[699][count] != 698;
}
