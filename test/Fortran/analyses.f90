! Analyses spell elements as Fortran does.
!
! RUN: nu-fc --nu-print=dependences -c %s -o %t.o | FileCheck %s

subroutine sweep(n, a, b, c)
  integer :: n, i, j
  real(8) :: a(n, n), b(0:99, -5:20), c(:, :, :)
  ! CHECK-DAG: flow from a(i, j) to a(i + 1, j - 1)
  ! CHECK-DAG: flow from b(i, j) to b(3, j - 2)
  ! CHECK-DAG: flow from c(i, 2, j) to c(i, i, j - 1)
  do j = 2, n
    do i = 1, n - 1
      a(i, j) = a(i + 1, j - 1)
      b(i, j) = b(3, j - 2)
      c(i, 2, j) = c(i, i, j - 1)
    end do
  end do
end subroutine
