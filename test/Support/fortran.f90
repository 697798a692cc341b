! RUN: %on-each-target nu-fc

subroutine automatic(n, a, b) bind(c)
  use iso_c_binding
  integer(c_int), value :: n
  integer(c_int) :: a(n + 1), b(n)
  b = a(1:n) + 3 * a(2:n + 1)
end

subroutine directed(n, a, b) bind(c)
  use iso_c_binding
  integer(c_int), value :: n
  integer(c_int) :: a(n + 1), b(n)
  !$nu nuwork(64)
  do i = 1, n
    b(i) = a(i) - a(i + 1)
  end do
end
