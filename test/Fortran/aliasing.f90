! Arguments that are distinct in each call may meet from one call to the next.
!
! RUN: rm -rf %t.modules && mkdir %t.modules
! RUN: env WIDTHS=widest %same-as-flang -J %t.modules
! RUN: nu-fc -O2 -J %t.modules --nu-report %s -o %t 2>&1 | FileCheck %s
! RUN: env NU_STATS=1 %t 2>&1 >/dev/null | FileCheck %s --check-prefix=STATS
! STATS: fallbacks=1

module kernels
  implicit none
contains
  subroutine halve(n, from, to)
    integer :: n, i
    real(8) :: from(n), to(n)
    do i = 1, n
      to(i) = from(i) / 2 + 1
    end do
  end subroutine

  subroutine shift(n, a, b)
    integer :: n, j
    real(8), pointer, contiguous :: a(:, :), b(:, :)
    ! CHECK: aliasing.f90:[[#@LINE+1]]:{{.*}} optimised: {{.*}}threads on 'j'
    do j = 2, n
      call halve(n, a(1:n, j - 1), b(1:n, j))
    end do
  end subroutine

  ! Only a `do` loop keeps its variable from changing.
  subroutine lookalike(n, a)
    integer :: n, i, left
    real(8) :: a(n, n)
    a = a + 1
    left = n / 2
    i = 1
    do while (left > 0)
      a(i, 1) = 0
      i = i + 1
      left = left - 1
      i = i + 1
    end do
  end subroutine
end module

program main
  use kernels
  implicit none
  integer, parameter :: n = 600
  real(8), pointer, contiguous :: a(:, :), b(:, :)
  allocate (a(n, n), b(n, n), source=0d0)
  call shift(n, a, b)
  a => b
  call shift(n, a, b)
  call lookalike(n, b)
  print '(4z17)', b(1:8, 1), b(7, :)
end program
