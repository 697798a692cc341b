module particles
  implicit none
  type tag
    integer :: id = 7
  end type
  type particle
    real :: mass = 1.5
    type(tag) :: label
    real(8) :: v(3) = [1, 2, 3]
  end type
  type cell
    integer(1) :: kind
    real(8) :: u, flux(2)
    complex :: phase
  end type

  type(particle) :: swarm(0:99)
  !$nu aos_to_soa(swarm)
  !$NU AOS_TO_SOA (Grid) linearize(table)
  type(cell), allocatable :: grid(:, :)
  real :: table(10, 10)
contains
  subroutine make_grid(n)
    integer :: n, i, j
    allocate(grid(-1:n, 3))
    do j = 1, 3
      do i = -1, n
        grid(i, j) = cell(int(j, 1), i / 8d0, [i, j], cmplx(i, -j))
      end do
    end do
    table(3, 3) = n
  end subroutine
end module
