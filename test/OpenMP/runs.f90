! Regions that follow each other are fused.
!
! RUN: env WIDTHS=widest %same-as-flang -fopenmp
! RUN: nu-fc -O3 -fopenmp --nu-report -c %s -o %t.o 2>&1 | FileCheck %s

subroutine advance(n, dt, speed, place)
  integer :: n, i
  real(8) :: dt, speed(n), place(n)
  ! CHECK: remark: schedule: {{.*}} fuse; {{.*}} parallel
  !$omp parallel do
  do i = 1, n
    speed(i) = speed(i) - dt * place(i)
  end do
  !$omp parallel do
  do i = 1, n
    place(i) = place(i) + dt * speed(i)
  end do
end subroutine

program main
  real(8) :: speed(9001), place(9001)
  integer :: i, n
  speed = [(1d0 / i, i = 1, 9001)]
  place = 3 - speed
  do n = -1, 9001, 4501
    call advance(n, 0.3d0, speed, place)
  end do
  print '(z16)', speed, place
end program
