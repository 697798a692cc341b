module everything
  use particles, crowd => swarm
end module

subroutine drift(n, dt)
  use particles
  implicit none
  integer :: n, i
  real(8) :: dt
  do i = 0, n
    swarm(i)%v(1) = sqrt(swarm(i)%v(1) + dt * swarm(i)%mass * i)
  end do
  do i = 0, n
    grid(i, 2)%u = grid(i, 2)%u + dt * (grid(i, 1)%flux(2) - grid(i - 1, 3)%u)
  end do
end subroutine

subroutine bump(k)
  integer :: k
  k = k + 1
end subroutine

program main
  use everything
  implicit none
  type(particle) :: one
  integer :: k
  call make_grid(120)
  crowd(5)%label%id = 0
  one = crowd(5)
  one%mass = 4
  crowd(10:12) = one
  crowd(20) = crowd(11)
  crowd(1:99:7)%mass = crowd(2)%mass * 3
  k = 20
  call bump(crowd(k)%label%id)
  call push(crowd(k))
  call scale(crowd(30:40)%mass)
  call turn(crowd(50:52))
  call drift(99, 0.25d0)
  grid(2:9, 1)%u = grid(2:9, 3)%flux(1)
  crowd(3:k) = crowd(k - 1:2:-1)
  crowd(k:1) = crowd(k + 1:2)
  grid(1:k, 1:2) = grid(2:k + 1, 2:3)
  table(5, 1) = table(3, 3) + 1
  print *, crowd%mass, crowd%label%id, crowd(k)%v, crowd(:)%v(1), crowd(51)%v
  print *, sum(grid%u), grid(:, 2)%u, grid(7, 3)%phase, grid(k, 2)%kind, shape(grid)
  print *, table(5, 1), allocated(grid)
  deallocate(grid)
  call locals(9)
#ifdef PRINTED
  print *, crowd(k)
#elif defined(PASSED)
  call elsewhere(crowd)
#elif defined(ASSIGNED)
  grid = grid(1:2, :)
#endif
contains
  subroutine push(p)
    type(particle) :: p
    p%v = p%v * p%mass
  end subroutine

  subroutine scale(x)
    real :: x(:)
    x(2:) = x(2:) * 5
  end subroutine

  subroutine turn(some)
    type(particle) :: some(:)
    integer :: i
    do i = 1, size(some)
      some(i)%v(2) = -some(i)%v(3) * i
    end do
  end subroutine
end program

subroutine locals(n)
  use particles, only: cell
  implicit none
  integer :: n, i
  !$nu aos_to_soa(automatic, heap)
  type(cell) :: automatic(n)
  type(cell), allocatable :: heap(:)
#ifdef ARGUMENT
  !$nu aos_to_soa(n)
#endif
  allocate(heap(n))
  automatic = cell(1_1, 2, [3, 4], (5, 6))
  do i = 1, n
    automatic(i)%flux(1 + mod(i, 2)) = i
    heap(n + 1 - i) = automatic(i)
  end do
  print *, heap%flux(1), heap%flux(2), heap(n)%phase
end subroutine
