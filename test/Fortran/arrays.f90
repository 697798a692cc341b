! Each kind of array raises to the nest that C would give, with flang's bits.
!
! REQUIRES: x86_64
! RUN: rm -rf %t.modules && mkdir %t.modules
! RUN: env WIDTHS=widest %same-as-flang -J %t.modules
! RUN: nu-fc -O3 -J %t.modules --nu-report -S %s -o %t.s \
! RUN:   -march=x86-64-v4 2>&1 | FileCheck %s

include 'Inputs/checks.f90'

module kernels
  implicit none
  type point
    real(8) :: x, y
    integer :: tag
  end type
  type grid
    integer :: n
    real(8), allocatable :: u(:, :), v(:, :)
  end type
  real(8), allocatable :: old(:, :, :), new(:, :, :)
contains
  subroutine assumed_shape(a, b, c)
    real(8), intent(in) :: a(:, :), b(:, :)
    real(8), intent(inout) :: c(:, :)
    integer :: i, j, k
    ! CHECK: arrays.f90:[[#@LINE+1]]:{{.*}} schedule: {{.*}}vectorize{{.*}}stage
    do j = 1, size(c, 2)
      do k = 1, size(a, 2)
        do i = 1, size(c, 1)
          c(i, j) = c(i, j) + a(i, k) * b(k, j)
        end do
      end do
    end do
  end subroutine

  subroutine explicit_shape(n, low, ld, a, b)
    integer :: n, low, ld, i, j
    real(8) :: a(ld, *), b(low:n, -1:n)
    ! CHECK: arrays.f90:[[#@LINE+1]]:{{.*}} optimised: {{.*}}vectorised 'i'
    do j = n, 1, -2
      do i = 1, j
        a(i, j) = a(i, j) * b(i, j - 2) + i
      end do
    end do
  end subroutine

  subroutine allocatables(n)
    integer, intent(in) :: n
    integer :: i, j, k
    ! CHECK: arrays.f90:[[#@LINE+1]]:{{.*}} optimised: {{.*}}vectorised 'i'{{.*}}threads
    do k = 1, n
      do j = 1, n
        do i = 1, n
          new(i, j, k) = old(i - 1, j, k) + old(i, j + 1, k) - old(i, j, k - 1)
        end do
      end do
    end do
  end subroutine

  subroutine pointers(a, b)
    real(8), pointer :: a(:, :, :), b(:, :, :)
    integer :: i, j, k
    ! CHECK: arrays.f90:[[#@LINE+1]]:{{.*}} optimised: {{.*}}vectorised 'i'{{.*}}threads
    do k = lbound(a, 3), ubound(a, 3)
      do i = lbound(a, 1), ubound(a, 1)
        do j = lbound(a, 2), ubound(a, 2)
          a(i, j, k) = a(i, j, k) / 2 + b(i, j, k)**2
        end do
      end do
    end do
  end subroutine

  subroutine sections(g, steps)
    type(grid), intent(inout) :: g
    integer, intent(in) :: steps
    integer :: t, n
    n = g%n
    do t = 1, steps
      ! CHECK: arrays.f90:[[#@LINE+1]]:{{.*}} optimised: {{.*}}vectorised
      g%v(1:n, 1:n) = 0.25d0 * (g%u(0:n - 1, 1:n) + g%u(2:n + 1, 1:n) + &
                                g%u(1:n, 0:n - 1) + g%u(1:n, 2:n + 1))
      g%u(1:n, 1:n) = g%v(1:n, 1:n)
    end do
  end subroutine

  subroutine overlapping(a, z)
    real(8) :: a(:, :)
    complex(8) :: z(:, :)
    real(8), allocatable :: row(:)
    integer :: j, n
    n = size(a, 1)
    ! CHECK: arrays.f90:[[#@LINE+1]]:{{.*}} optimised: {{.*}}threads
    do j = 1, 3
      z(2:, 2:) = z(:n - 1, 2:) / 2 + z(2:, :n - 1) / 4
    end do
    ! CHECK: arrays.f90:[[#@LINE+1]]:{{.*}} optimised: {{.*}}threads on 'j'
    do j = 1, n
      a(j:, j) = a(n:j:-1, j) + 1
    end do
    do j = 1, 3
      a = transpose(a) / 2 + a
    end do
    do j = 1, n
      allocate (row(n))
      row(:) = a(j, :)
      a(j, 2:) = row(:n - 1) + row(n)
      deallocate (row)
    end do
  end subroutine

  subroutine factorise(a)
    real(8) :: a(:, :)
    integer :: j, k, n
    n = size(a, 1)
    ! CHECK: arrays.f90:[[#@LINE+1]]:{{.*}} optimised: tiled 'k'
    do k = 1, n - 1
      a(k + 1:n, k) = a(k + 1:n, k) / (a(k, k) + 9)
      do j = k + 1, n
        a(k + 1:n, j) = a(k + 1:n, j) - a(k + 1:n, k) * a(k, j)
      end do
    end do
  end subroutine

  subroutine bodies(n, position, pull)
    integer :: n, i, j
    real(8) :: position(3, n), pull(3, n), d(3)
    ! CHECK: arrays.f90:[[#@LINE+1]]:{{.*}} optimised: {{.*}}vectorised 'i'
    do i = 1, n
      do j = 1, n
        if (i == j) cycle
        d = position(:, j) - position(:, i)
        pull(:, i) = pull(:, i) + d / sqrt(dot_product(d, d))**3
      end do
    end do
  end subroutine

  subroutine masked(a, b)
    real(8) :: a(:, :), b(:, :)
    ! CHECK: arrays.f90:[[#@LINE+1]]:{{.*}} optimised: {{.*}}vectorised
    where (b > 0) a = sqrt(b)
  end subroutine

  subroutine concurrent(a, b)
    real(8), contiguous :: a(:, :), b(:, :)
    integer :: i, j
    ! CHECK: arrays.f90:[[#@LINE+1]]:{{.*}} optimised: {{.*}}vectorised 'i'
    do concurrent(i=1:size(a, 1), j=1:size(a, 2))
      a(i, j) = max(a(i, j), sign(b(i, j), a(i, j))) + mod(i, 3)
    end do
  end subroutine

  subroutine records(p, force)
    type(point), intent(in) :: p(:)
    real(8), intent(out) :: force(:)
    real(8) :: total
    integer :: i, j
    ! CHECK: arrays.f90:[[#@LINE+1]]:{{.*}} optimised: {{.*}}vectorised 'i'
    do i = 1, size(p)
      total = 0
      do j = 1, size(p)
        total = total + 1 / (distance(p(i), p(j)) + 1)
      end do
      force(i) = total
    end do
  end subroutine

  pure real(8) function distance(a, b)
    type(point), intent(in) :: a, b
    distance = sqrt((a%x - b%x)**2 + (a%y - b%y)**2)
  end function

  subroutine complexes(a, b, c, scale)
    complex(8) :: a(:, :), b(:, :), c(:, :), scale
    integer :: i, j, k
    ! CHECK: arrays.f90:[[#@LINE+1]]:{{.*}} optimised: {{.*}}packed
    do j = 1, size(c, 2)
      do k = 1, size(a, 2)
        do i = 1, size(c, 1)
          c(i, j) = c(i, j) + a(i, k) * conjg(b(k, j))
        end do
      end do
    end do
    c = c / scale + exp(a) * abs(b)
  end subroutine

  subroutine row_sums(a, x, y)
    real(8) :: a(:, :), x(:), y(:)
    integer :: i
    ! CHECK: arrays.f90:[[#@LINE+1]]:{{.*}} optimised: {{.*}}vectorised 'i'
    do i = 1, size(a, 1)
      if (i > size(y)) stop 'too short'
      y(i) = sum(a(i, :) * x)
    end do
  end subroutine
end module

program main
  use checks
  use kernels
  implicit none
  integer, parameter :: sizes(*) = [0, 1, 7, 37]
  real(8), allocatable, target :: a(:, :), b(:, :), c(:, :), both(:, :, :)
  real(8), pointer :: p(:, :, :), q(:, :, :)
  complex(8), allocatable :: z(:, :)
  type(point), allocatable :: points(:)
  type(grid), allocatable :: g
  integer :: round, n

  do round = 1, size(sizes)
    n = sizes(round)
    allocate (a(n + 3, n + 3), b(n + 3, n + 3), c(n + 3, n + 3), g, points(n))
    allocate (old(0:n + 1, -2:n + 1, 0:n), new(n, 0:n, n), both(-3:n, n, 2:n))
    allocate (g%u(0:n + 1, 0:n + 1), g%v(n, -5:n))
    call fill(a); call fill(b); call fill(c); call fill(both)
    call fill(old); call fill(new); call fill(g%u); call fill(g%v)
    call fill(points%x); call fill(points%y)

    call assumed_shape(a, b, c)
    call assumed_shape(a(2:n, :), b(:, 3:), c(:n - 1, :n))
    call assumed_shape(a(:n:2, :), b, c(n:1:-2, :))
    call assumed_shape(a, b(:, ::2), c(:, n + 3:1:-2))
    call show('assumed shape', [c])
    call explicit_shape(n, -2, n + 3, a, b)
    call show('explicit shape', [a])
    call allocatables(n)
    call show('allocatables', [new])

    p => both
    call pointers(p, p)
    p(0:, 0:, 0:) => both(:n - 1, :, :)
    q(0:, 0:, 0:) => both(-2:, :, :)
    call pointers(q, p)
    p => both(:, ::2, ::3)
    call pointers(p, p)
    call show('pointers', [both])

    g%n = n
    call sections(g, 5)
    call show('sections', [g%u, g%v])
    call masked(a, b)
    call concurrent(c, b)
    call records(points, b(:, 1))
    call records(points(::2), b(2, :))
    call row_sums(a, c(:, 1), b(:, 2))
    call show('others', [a, b, c])
    z = cmplx(a, c, 8)
    call complexes(cmplx(a, b, 8), cmplx(b, c, 8), z, (1.5d0, -2d0))
    call overlapping(a, z)
    call show('complex', [z%re, z%im])
    call factorise(c)
    call bodies(n, a, b)
    call show('expressions', [a, b, c])
    deallocate (a, b, c, g, points, old, new, both)
  end do
end program
