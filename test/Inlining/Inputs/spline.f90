module spline
  implicit none
  private
  public :: wrap, interpolate, counted
  real(8) :: period = 6.283185307179586d0
contains
  pure real(8) function wrap(angle)
    real(8), intent(in) :: angle
    wrap = modulo(angle, period)
  end function

  pure subroutine weigh(t, w)
    real(8), intent(in) :: t
    real(8), intent(out) :: w(:)
    w(1) = (1 - t) * (1 - t) / 2
    w(2) = 0.5d0 + t * (1 - t)
    w(3) = t * t / 2
  end subroutine

  pure subroutine interpolate(c, t, y, gain)
    real(8), intent(in) :: c(:), t
    real(8), intent(out) :: y
    real(8), intent(in), optional :: gain
    real(8) :: w(3)
    call weigh(t, w)
    y = c(1) * w(1) + c(2) * w(2) + c(3) * w(3)
    if (present(gain)) y = y * gain
  end subroutine

  integer function counted()
    integer, save :: calls = 0
    calls = calls + 1
    counted = calls
  end function
end module
