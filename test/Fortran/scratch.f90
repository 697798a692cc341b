! Automatic and allocatable arrays of an iteration leave the loop.
!
! REQUIRES: x86_64
! RUN: rm -rf %t.modules && mkdir %t.modules
! RUN: env WIDTHS=widest %same-as-flang -J %t.modules
! RUN: nu-fc -O3 -J %t.modules --nu-report -S %s -o %t.s \
! RUN:   -march=x86-64-v4 2>&1 | FileCheck %s

include 'Inputs/checks.f90'

subroutine automatic(n, m, a, b)
  real(8) :: a(m, n), b(m, n)
  ! CHECK: scratch.f90:[[#@LINE+1]]:{{.*}} optimised: {{.*}}threads on 'i'
  do i = 1, n
    call row(m, a(:, i), b(:, i))
  end do
contains
  subroutine row(m, a, b)
    real(8) :: a(m), b(m), t(0:m)
    t(0) = 2
    do j = 1, m
      t(j) = 2 + a(j) / 3
    end do
    do j = 1, m
      b(j) = t(j) / t(j - 1) + t(m - j)
    end do
  end subroutine
end subroutine

subroutine allocated_plane(n, m, a, b)
  real(8) :: a(m, m, n), b(m, m, n)
  real(8), allocatable :: t(:, :)
  ! CHECK: scratch.f90:[[#@LINE+1]]:{{.*}} optimised: {{.*}}threads on 'i'
  do i = 1, n
    allocate (t(m, m))
    do j = 1, m
      do k = 1, m
        t(k, j) = 2 + a(k, j, i) / 3
      end do
    end do
    do j = 1, m
      do k = 1, m
        b(k, j, i) = t(k, j) / t(j, k)
      end do
    end do
    deallocate (t)
  end do
end subroutine

program main
  use checks
  real(8) :: a(40000), b(40000)
  do m = 0, 36, 9
    call fill(a)
    call fill(b)
    call automatic(100, 11 * m, a, b)
    call show('automatic', b)
    call allocated_plane(30, m, a, b)
    call show('allocated', b)
  end do
end program
