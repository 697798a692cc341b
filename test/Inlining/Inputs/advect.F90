subroutine advect(n, c, angle, drift, is_damped, y)
  use spline
  implicit none
  integer :: n, i
  real(8) :: c(n + 2), angle(n), drift, y(n)
  logical :: is_damped
#ifdef NAMED
  !$nu inline(wrap, interpolate, weigh)
#endif
  do i = 1, n
    angle(i) = wrap(angle(i) - drift)
    if (is_damped) then
      call interpolate(c(i:i + 2), angle(i) / 7, y(i), 0.75d0)
    else
      call interpolate(c(i:i + 2), angle(i) / 7, y(i))
    end if
  end do
#ifdef SAVED
  !$nu inline(counted)
  i = counted()
#endif
end subroutine

program main
  implicit none
  integer, parameter :: n = 1001
  real(8) :: c(n + 2), angle(n), y(n)
  integer :: i
  c = [(1d0 / i, i = 1, n + 2)]
  angle = [(0.37d0 * (i - 500), i = 1, n)]
  call advect(n, c, angle, 0.37d0, .false., y)
  print '(4z17)', y
  call advect(n, c, angle, -9d0, .true., y)
  print '(4z17)', y, angle
end program
