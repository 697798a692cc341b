! The steps of a loop may span more than half of its variable's range.
!
! RUN: env WIDTHS=widest %same-as-flang -fopenmp

subroutine signs(last, y)
  integer :: last, i
  real(8) :: y(0:*), v
  !$omp parallel do private(v)
  do i = -2000000000, last, 1000000
    v = 1 / (3 + exp(y(i / 1000000 + 2000)))
    v = v / (2 + v * v) + 1 / (3 + v * v)
    v = v / (2 + v * v) + 1 / (3 + v * v)
    if (i > 1000000000) v = -v
    y(i / 1000000 + 2000) = v
  end do
end subroutine

program main
  real(8) :: y(0:4000) = 1
  call signs(2000000000, y)
  print *, count(y < 0), count(y > 0)
end program
