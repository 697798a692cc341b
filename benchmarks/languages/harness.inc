! harness.h, for Fortran.
module harness
  use iso_c_binding
  implicit none
  interface
    integer(c_int) function extent(full, small) bind(c)
      import
      integer(c_int), value :: full, small
    end function
    type(c_ptr) function random_doubles(count) bind(c, name='randomDoubles')
      import
      integer(c_int), value :: count
    end function
    subroutine start_timer() bind(c, name='startTimer')
    end subroutine
    subroutine stop_timer() bind(c, name='stopTimer')
    end subroutine
  end interface
contains
  function random_matrix(rows, columns) result(matrix)
    integer, intent(in) :: rows, columns
    real(8), pointer :: matrix(:, :)
    call c_f_pointer(random_doubles(rows * columns), matrix, [rows, columns])
  end function
end module
