subroutine scale(n, a)
  integer :: n, i, j
  real(8) :: a(n, n)
  do i = 1, n
    do j = 2, n
      a(i, j) = a(i, j - 1) / 2 + 1
    end do
  end do
end subroutine
