! Each directive holds in Fortran, at any level and in any spelling.
!
! RUN: rm -rf %t.modules && mkdir %t.modules
! RUN: env WIDTHS=widest %same-as-flang -J %t.modules
! RUN: nu-fc -O0 -J %t.modules --nu-report %s -o %t 2>&1 | FileCheck %s
! RUN: env NU_STATS=1 %t 2>%t.stats | diff %t.expected -
! RUN: FileCheck %s --check-prefix=STATS < %t.stats
! RUN: nu-fc -O3 -J %t.modules --nu-report --nu-auto=off %s -o %t 2>&1 | FileCheck %s
! RUN: env NU_STATS=1 %t 2>&1 >/dev/null | FileCheck %s --check-prefix=STATS
! STATS: fallbacks=0

#include "Inputs/checks.f90"
#define LANES 4

module kernels
  implicit none (type, external)
  integer, parameter :: side = 8
  type filter
    integer :: radius
    real(8), allocatable :: weights(:)
  end type
contains
  pure subroutine tiled(a, b)
    real(8), intent(inout) :: a(:, :)
    real(8), intent(in) :: b(:, :)
    integer :: i, j
    ! CHECK: directives.F90:[[#@LINE+4]]:{{.*}} as directed: parallel tile(16, 8) interchange
    !$NU Parallel Tile(2 * SIDE, & ! A comment.
    !$NU             & side)
    !$nu interchange
    do i = 1, size(a, 1)
      do j = 1, size(a, 2)
        a(i, j) = a(i, j) + b(j, i)
      end do
    end do
  end subroutine

  subroutine inner(a, b)
    real(8) :: a(:, :), b(:, :)
    integer :: i, j
    columns: do j = 2, size(a, 2)
#ifdef NEVER
      !$nu no such directive
#else
      ! CHECK: directives.F90:[[#@LINE+3]]:{{.*}} as directed: vectorize(4)
      !$nu vectorize(LANES)
#endif
      rows: do i = 1, count(b(:, j) > -2); a(i, j) = a(i, j - 1) / 2; end do rows
    end do columns
  end subroutine

  subroutine convolve(n, x, y, f)
    integer :: n, i, k
    real(8) :: x(-9:n + 9), y(n), total
    type(filter) :: f
    ! CHECK: as directed: varies dmine(4) stage(f%weights)
    !$nu varies(f%radius in 1, 2) dmine(4) stage(f % weights)
    do i = 1, n
      total = 0
      do k = -f%radius, f%radius
        total = total + f%weights(k) * x(i + k)
      end do
      y(i) = total
    end do
  end subroutine

  subroutine statements(n, a, b, c)
    integer :: n, i
    real(8) :: a(n), b(n), c(n), t
    ! CHECK: as directed: distribute(2)
    !$nu distribute(2) expand(t)
    do i = 2, n
      t = a(i) * 2
      if (t > 0) then
        b(i) = t; c(i) = -t
      end if
      c(i) = c(i - 1) / 2 + t
    end do
    do i = 1, n
      ! CHECK: as directed: distribute_if
      !$nu distribute_if
      if (a(i) > 0) then
        a(i) = -a(i)
        b(i) = b(i) + 1
      end if
    end do
    ! CHECK: as directed: fuse
    !$nu fuse
    do i = 1, n
      a(i) = a(i) + c(i)
    end do
    do i = 1, n - 1
      b(i) = b(i) * a(i + 1)
    end do
    ! CHECK: as directed: split reverse
    !$nu split(n / 2) reverse
    do i = 1, n
      c(i) = c(i) + b(i)
    end do
  end subroutine

  subroutine assumed(n, k, a, b, order)
    integer :: n, k, i, order(:)
    real(8), target :: a(:), b(:)
    ! CHECK: as directed: nuwork(16)
    !$nu assume(k >= n .AND. n > 0) nuwork(16)
    do i = 1, n
      a(i + k) = a(i)
    end do
    ! CHECK: as directed: parallel
    !$nu assume(distinct(order), noalias(a, b, order)) parallel
    do i = 1, n
      a(order(i)) = a(order(i)) + b(i)
    end do
  end subroutine

  subroutine concurrent(a)
    real(8) :: a(:, :)
    integer :: i, j
    ! CHECK: as directed: unroll(2, 3)
    !$nu unroll(2, 3)
    do concurrent(j=1:size(a, 2), i=1:size(a, 1))
      !$nu inline
      a(i, j) = twice(a(i, j))
    end do
    !$nu parallel
    do i = 1, 3
      a(i, 1) = 0
      exit
    end do
  end subroutine

  pure real(8) function twice(x)
    real(8), intent(in) :: x
    twice = 2 * x
  end function
end module

program main
  use checks
  use kernels
  implicit none
  integer, parameter :: n = 41
  real(8), target :: a(n, n), b(n, n)
  real(8), pointer :: p(:), q(:)
  type(filter) :: f
  integer :: i
  call fill(a); call fill(b)
  allocate (f%weights(-3:3))
  call fill(f%weights)
  call tiled(a, b)
  call show('tiled', [a])
  call inner(a, b)
  do i = 1, 3
    f%radius = i
    call convolve(n, b, a(:, i), f)
  end do
  call statements(n, a(:, 4), a(:, 5), b(:, 6))
  p => a(:, 7); q => b(:, 7)
  call assumed(20, 21, p, q, [(mod(7 * i, 20) + 1, i=1, 20)])
  call concurrent(b)
  call show('others', [a, b])
end program
