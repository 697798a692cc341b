! Repeatable inputs, and hashes of the bits of results.
module checks
  implicit none
  integer(8), private :: state = 1
contains
  impure elemental subroutine fill(x)
    real(8), intent(out) :: x
    state = mod(state * 48271_8, 2147483647_8)
    x = state / 1073741824d0 - 1
  end subroutine

  subroutine show(name, values)
    character(*), intent(in) :: name
    real(8), intent(in) :: values(:)
    integer(8) :: hash
    integer :: i
    hash = 0
    do i = 1, size(values)
      hash = ieor(ishftc(hash, 7), transfer(values(i), hash))
    end do
    print '(a, 1x, z16.16)', name, hash
  end subroutine
end module
