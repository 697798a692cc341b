program main
  use solver
  implicit none
  real(8), allocatable :: a(:, :), b(:, :)
  integer :: i, j
  allocate (a(-1:68, 70), b(70, 70))
  a = 1
  !$nu parallel
  do i = 1, 70
    do j = 1, 70
      b(j, i) = i
    end do
  end do
  call relax(a, b)
  if (a(3, 9) /= 6 .or. sum(a) /= 70 * 70 * 36.5d0) error stop
end program
