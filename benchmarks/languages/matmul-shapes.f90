! algebra/matmul.c, on assumed-shape arrays.

include 'harness.inc'

module kernel
  implicit none
contains
  subroutine multiply(a, b, c)
    real(8), intent(in) :: a(:, :), b(:, :)
    real(8), intent(inout) :: c(:, :)
    integer :: i, j, k
    do j = 1, size(c, 2)
      do i = 1, size(c, 1)
        do k = 1, size(a, 2)
          c(i, j) = c(i, j) + a(i, k) * b(k, j)
        end do
      end do
    end do
  end subroutine
end module

subroutine benchmark() bind(c)
  use harness
  use kernel
  implicit none
  real(8), pointer :: a(:, :), b(:, :), c(:, :)
  integer :: m, n, p
  m = extent(1000, 101); n = extent(1000, 67); p = extent(1000, 211)
  a => random_matrix(m, p); b => random_matrix(p, n); c => random_matrix(m, n)
  call start_timer
  call multiply(a, b, c)
  call stop_timer
end subroutine
