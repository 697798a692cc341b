module solver
  implicit none
contains
  subroutine relax(a, b)
    real(8), intent(inout) :: a(:, :)
    real(8), intent(in) :: b(:, :)
    integer :: i, j
    include 'sweep.inc'
  end subroutine
end module
