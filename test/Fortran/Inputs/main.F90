program main
  use solver
  implicit none
  real(8), allocatable :: a(:, :), b(:, :)
  integer :: i
  allocate (a(-1:68, 70), b(70, 70))
  a = 1
  !$nu parallel
  do i = 1, 70
    b(:, i) = i
  end do
  call relax(a, b)
  if (a(3, 9) /= 6 .or. sum(a) /= 70 * 70 * 36.5d0) error stop
end program
