! An error of an earlier pass leaves no file either.

! RUN: rm -f %t.c
! RUN: not nu-fc --nu-target=mpi --emit=c %s -o %t.c 2>&1 | FileCheck %s
! RUN: not test -e %t.c
! CHECK: cannot call 'mpi_barrier'

subroutine wait
  call mpi_barrier(0, i)
end subroutine
