! particles/gravity.c, on a derived type with vectors in it.

include 'harness.inc'

module kernel
  implicit none
  type body
    real(8) :: position(3), velocity(3), mass
  end type
contains
  subroutine advance(steps, dt, bodies)
    integer, intent(in) :: steps
    real(8), intent(in) :: dt
    type(body), intent(inout) :: bodies(:)
    real(8) :: d(3), pull(3), r2
    integer :: step, i, j
    do step = 1, steps
      do i = 1, size(bodies)
        pull = 0
        do j = 1, size(bodies)
          d = bodies(j)%position - bodies(i)%position
          r2 = sum(d**2) + 1d-4
          pull = pull + bodies(j)%mass / (r2 * sqrt(r2)) * d
        end do
        bodies(i)%velocity = bodies(i)%velocity + dt * pull
      end do
      do i = 1, size(bodies)
        bodies(i)%position = bodies(i)%position + dt * bodies(i)%velocity
      end do
    end do
  end subroutine
end module

subroutine benchmark() bind(c)
  use harness
  use kernel
  implicit none
  type(body), pointer :: bodies(:)
  integer :: steps, n
  steps = extent(4, 3); n = extent(4000, 211)
  call c_f_pointer(random_doubles(7 * n), bodies, [n])
  call start_timer
  call advance(steps, 1d-4, bodies)
  call stop_timer
end subroutine
