! Errors name the user's file, line and variables, with Fortran's subscripts.
!
! RUN: rm -f %t.o
! RUN: not nu-fc -O3 -c %s -o %t.o 2>&1 | FileCheck %s
! RUN: not nu-fc -c %s -o %t.o 2>&1 | FileCheck %s
! RUN: not test -e %t.o
! RUN: not nu-fc -DSYNTAX -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=SYNTAX

subroutine dependences(n, a, b, c)
  integer :: n, i, j
  real(8) :: a(n, n), b(0:9, -5:20)
  real(8), allocatable :: c(:, :)
  ! CHECK: errors.F90:[[#@LINE+3]]:{{[0-9]+}}: error: cannot {{.*}}interchange
  ! CHECK: errors.F90:[[#@LINE+4]]:{{.*}} (j=2, i=2) writes a(2, 2), which iteration (j=3, i=1) reads
  !$nu interchange
  do j = 2, n
    do i = 1, n - 1
      a(i, j) = a(i + 1, j - 1)
    end do
  end do
  ! CHECK: note: iteration (j=1) writes b(3, 1), which iteration (j=2) reads
  !$nu parallel
  do j = 1, 20
    b(3, j) = b(3, j - 1)
  end do
  ! CHECK: note: iteration (j=1, i=4) writes c(4, 1), which iteration (j=2, i=4) reads
  !$nu parallel
  do j = 1, n
    do i = 4, n
      c(i, j) = c(i, j - 1)
    end do
  end do
end subroutine

subroutine obstacles(n, a)
  integer :: n, i
  real(8) :: a(n)
  ! CHECK: error: cannot apply 'parallel' to this loop: it does input or output
  !$nu parallel
  do i = 1, n
    print *, a(i)
  end do
  ! CHECK: error: cannot apply 'unroll' to this loop: it calls 'update'
  !$nu unroll(2)
  do i = 1, n
    call update(a(i))
  end do
end subroutine

subroutine numbers(n, a)
  integer :: n, i
  real(8) :: a(n)
  ! CHECK: errors.F90:[[#@LINE+1]]:{{[0-9]+}}: error: 'unroll' takes constants
  !$nu unroll(n)
  do i = 1, n
    a(i) = 0
  end do
#ifdef SYNTAX
  ! SYNTAX: errors.F90:[[#@LINE+1]]:{{.*}} unknown directive 'paralel'; did you mean 'parallel'?
  !$nu paralel
  a = 1 !$nu is no directive here
  ! SYNTAX: errors.F90:[[#@LINE+1]]:{{.*}} expected ')'
  !$nu tile(4, 4
  a = 2
  ! SYNTAX: errors.F90:[[#@LINE+1]]:{{.*}} 'parallel' must stand before a 'do' loop
  !$nu parallel
  a = 3
#endif
end subroutine
