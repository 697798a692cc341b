! stencils/heat.c, in array expressions.

include 'harness.inc'

module kernel
  implicit none
contains
  subroutine diffuse(steps, rate, u, next)
    integer, intent(in) :: steps
    real(8), intent(in) :: rate
    real(8), intent(inout) :: u(0:, 0:), next(0:, 0:)
    integer :: t, m, n
    m = size(u, 1) - 2; n = size(u, 2) - 2
    do t = 1, steps
      next(1:m, 1:n) = u(1:m, 1:n) + rate * (u(1:m, 0:n - 1) + u(1:m, 2:n + 1) + &
                       u(0:m - 1, 1:n) + u(2:m + 1, 1:n) - 4 * u(1:m, 1:n))
      u(1:m, 1:n) = next(1:m, 1:n)
    end do
  end subroutine
end module

subroutine benchmark() bind(c)
  use harness
  use kernel
  implicit none
  real(8), pointer :: u(:, :), next(:, :)
  integer :: steps, nx, ny
  steps = extent(150, 19); ny = extent(1500, 103); nx = extent(1500, 131)
  u => random_matrix(nx, ny); next => random_matrix(nx, ny)
  call start_timer
  call diffuse(steps, 0.2d0, u, next)
  call stop_timer
end subroutine
