! Lines of a grid in lanes, with threadprivate scratch, and a time loop.
!
! RUN: mkdir -p %t.modules
! RUN: env NU_FLAGS=-mllvm=-nu-force-lanes %same-as-flang -fopenmp -J %t.modules
! RUN: nu-fc -O3 -march=x86-64-v3 -fopenmp --nu-report -mllvm -nu-force-lanes -c %s -J %t.modules -o %t.o 2>&1 | FileCheck %s
! REQUIRES: x86_64

module grids
  integer, parameter :: longest = 40
  real(8) :: upper(0:longest)
  !$omp threadprivate(upper)
contains
  subroutine solve(nx, ny, nz, u)
    integer :: nx, ny, nz, i, j, k
    real(8) :: u(nx, ny, nz), pivot
    ! CHECK: remark: optimised: 4 iterations of 'i' side by side; private scratch{{$}}
    !$omp parallel do collapse(2) private(j, pivot)
    do k = 1, nz
      do i = 2, nx - 1
        upper(0) = 0
        upper(1) = 0.25d0
        do j = 2, ny
          pivot = 1 / (4 + u(i, j, k)**2 - upper(j - 1))
          upper(j) = pivot
          u(i, j, k) = (u(i, j, k) + u(i, j - 1, k)) * pivot
        end do
        do j = ny - 1, 1, -1
          u(i, j, k) = u(i, j, k) - upper(j) * u(i, j + 1, k)
        end do
      end do
    end do
  end subroutine

  subroutine relax(steps, n, a, b)
    integer :: steps, n, t, i, j
    real(8) :: a(n, n), b(n, n)
    ! CHECK: .f90:[[@LINE+1]]:5: remark: optimised: tiled 't'{{.*}} threads on
    do t = 1, steps
      !$omp parallel do
      do j = 2, n - 1
        do i = 2, n - 1
          b(i, j) = (a(i - 1, j) + a(i + 1, j) + a(i, j - 1) + a(i, j + 1)) / 4
        end do
      end do
      !$omp parallel do
      do j = 2, n - 1
        do i = 2, n - 1
          a(i, j) = (b(i - 1, j) + b(i + 1, j) + b(i, j - 1) + b(i, j + 1)) / 4
        end do
      end do
    end do
  end subroutine
end module

program main
  use grids
  real(8), allocatable :: u(:), v(:)
  integer :: n, i
  do n = 3, 303, 60
    u = [(mod(i * 37, 101) / 101d0, i = 1, n * n * 4)]
    v = u
    call solve(n, min(n, longest), 3, u)
    call relax(11, n, u, v)
    print '(2z17)', iparity(transfer(u, [0_8])), iparity(transfer(v, [0_8]))
  end do
end program
