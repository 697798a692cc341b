! Directives and templates work from Fortran too.
!
! RUN: env NU_FLAGS=--nu-load=%S/Inputs/definitions.nus WIDTHS=widest %same-as-flang
! RUN: nu-fc -O2 -c %s -o %t.o --nu-load=%S/Inputs/definitions.nus --nu-report 2>&1 \
! RUN:   | FileCheck %s
! RUN: not nu-fc -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=UNKNOWN

subroutine turn(n, a, b)
  integer, parameter :: rows = 2
  integer :: n, i, j
  real(8) :: a(n, n), b(n, n)
  ! UNKNOWN: :[[@LINE+2]]:{{.*}} unknown directive 'packed'
  ! CHECK: :[[@LINE+2]]:{{.*}} as directed: packed(b, 2, 3)
  !$NU PACKED(B, rows, 3)
  do i = 1, n
    do j = 1, n
      a(j, i) = b(i, j)
    end do
  end do
end subroutine

subroutine Sweep(n, source, a)
  integer :: n, t, i, j
  real(8) :: source(n, n), a(n, n)
  do t = 1, 2
    ! CHECK: :[[@LINE+1]]:{{.*}} as directed: banded(source)
    do i = 1, n
      do j = 1, n
        a(j, i) = a(j, i) + source(i, j)
      end do
    end do
  end do
end subroutine

program main
  real(8) :: a(13, 13), b(13, 13)
  integer :: i
  b = reshape([(1d0 / i, i = 1, 169)], [13, 13])
  call turn(13, a, b)
  call sweep(13, a, b)
  print *, b
end program
