! Ranks take the columns of a Fortran array, on threads or on a device each.

! REQUIRES: mpi
! RUN: %same-on-ranks mpi 3 | FileCheck %s
! RUN: %if opencl %{ %same-on-ranks mpi+opencl 3 | FileCheck %s %}
! CHECK: fallbacks=0 messages={{[1-9][0-9]*}} between_ranks={{[1-9]}}

subroutine relax(n, m, steps, a, b)
  integer :: n, m, steps, i, j, t
  real(8) :: a(n, m), b(n, m)
  do t = 1, steps
    do j = 2, m - 1
      do i = 2, n - 1
        b(i, j) = (a(i - 1, j) + a(i + 1, j) + a(i, j - 1) + a(i, j + 1)) / 4
      end do
    end do
    do j = 2, m - 1
      do i = 2, n - 1
        a(i, j) = b(i, j)
      end do
    end do
  end do
end subroutine

program heat
  real(8) :: a(131, 257), b(131, 257)
  a = reshape([(mod(k * 37, 101), k = 1, size(a))], shape(a))
  b = 0
  call relax(131, 257, 9, a, b)
  print '(z16)', sum(a), a(66, 86), a(66, 172)
end program
