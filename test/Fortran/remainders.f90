! `mod` and `modulo` of reals run in vectors, with the bits of flang's library:
! for ordinary numbers, at the edges of the quick way, and beyond them.
!
! REQUIRES: x86_64
! RUN: %same-as-flang
! RUN: nu-fc -O2 -march=x86-64-v3 --nu-report -c %s -o %t.o 2>&1 | FileCheck %s
! RUN: not --crash %t.nu zero 2>&1 | FileCheck %s --check-prefix=ZERO

subroutine doubles(n, a, p, rest, wrapped)
  integer :: n, i
  real(8) :: a(n), p(n), rest(n), wrapped(n)
  ! CHECK: remainders.f90:[[#@LINE+2]]:{{.*}} optimised: {{.*}}vectorised 'i'
  ! ZERO: remainders.f90:[[#@LINE+2]]): MOD with P==0
  do i = 1, n
    rest(i) = mod(a(i), p(i))
    wrapped(i) = modulo(a(i), p(i))
  end do
end subroutine

subroutine singles(n, a, p, rest, wrapped)
  integer :: n
  real :: a(n), p(n), rest(n), wrapped(n)
  ! CHECK: remainders.f90:[[#@LINE+1]]:{{.*}} optimised: {{.*}}vectorised
  rest = mod(a, p)
  wrapped = modulo(a, p)
end subroutine

subroutine periodic(n, shift, a, b)
  integer :: n, shift, i
  real(8) :: a(n), b(n)
  ! CHECK: remainders.f90:[[#@LINE+1]]:{{.*}} optimised: {{.*}}vectorised 'i'
  do i = 1, n
    a(i) = b(modulo(i - 2, n) + 1) - b(modulo(i, n) + 1) + b(modulo(i - 3, n) + 1)
  end do
  do i = 1, n
    b(i) = a(modulo(i + shift, n) + 1) + modulo(i - 50, shift)
  end do
end subroutine

program main
  use ieee_arithmetic
  implicit none
  integer, parameter :: n = 200000
  real(8) :: a(n), p(n), rest(n), wrapped(n), edges(16), quotient
  real :: rest4(n), wrapped4(n)
  integer(8) :: state = 88172645463325252_8
  integer :: i
  do i = 1, n
    p(i) = scale(next() - 0.5d0, int(40 * next()) - 20)
    if (mod(i, 7) == 0) p(i) = sign(aint(abs(p(i))) + 1, p(i))
    if (mod(i, 11) == 0) p(i) = scale(p(i), int(2000 * next()) - 1010)
    quotient = scale(next() - 0.5d0, int(30 * next()))
    ! Whole quotients and their neighbours are where rounding misleads.
    if (mod(i, 2) == 0) quotient = aint(quotient)
    a(i) = p(i) * quotient
    if (mod(i, 3) == 0) a(i) = nearest(a(i), next() - 0.5d0)
  end do
  edges(:8) = [0d0, 1d0, 2.5d0, 2d0**26, tiny(1d0) / 8, huge(1d0), &
               ieee_value(1d0, ieee_positive_inf), ieee_value(1d0, ieee_quiet_nan)]
  edges(9:) = -edges(:8)
  a(:256) = reshape(spread(edges, 1, 16), [256])
  p(:256) = reshape(spread(edges, 2, 16), [256])
  if (command_argument_count() == 0) where (p == 0) p = 3

  call doubles(n, a, p, rest, wrapped)
  call show(rest)
  call show(wrapped)
  where (real(p) == 0) p = 0.3d0
  call singles(n, real(a), real(p), rest4, wrapped4)
  call show(real(rest4, 8))
  call show(real(wrapped4, 8))
  rest = [(i, i = 1, n)]
  call periodic(n, -7, wrapped, rest)
  call show(wrapped)
  call show(rest)
  do i = 1, 4
    call periodic(i, -7, wrapped, rest)
  end do
  call show([wrapped(:4), rest(:4)])
contains
  real(8) function next()
    state = ieor(state, ishft(state, 13))
    state = ieor(state, ishft(state, -7))
    state = ieor(state, ishft(state, 17))
    next = scale(real(ishft(state, -11), 8), -53)
  end function

  subroutine show(x)
    real(8) :: x(:)
    integer(8) :: hash
    integer :: k
    hash = 0
    do k = 1, size(x)
      hash = ieor(ishftc(hash, 7), merge(1_8, transfer(x(k), hash), ieee_is_nan(x(k))))
    end do
    print '(z17)', hash
  end subroutine
end program
