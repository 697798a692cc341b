! `inline` with names takes in callees that compilers tend to leave: those with
! optional arguments, and those that are passed sections. It holds at any level.
!
! RUN: rm -rf %t.modules && mkdir %t.modules
! RUN: env WIDTHS=widest %same-as-flang -J %t.modules
! RUN: nu-fc -J %t.modules %s -o %t.plain -ffp-contract=off
! RUN: %t.plain | diff %t.expected -
! RUN: nu-fc -J %t.modules -S -emit-llvm %s -o - | FileCheck %s

module steps
  implicit none
contains
  subroutine mark(first, second)
    real :: first
    real, optional :: second
    first = first + 100
    if (present(second)) second = second + 200
  end subroutine

  subroutine third(x)
    real :: x(:)
    x(3) = x(1) - size(x)
  end subroutine

  real function blend(x, y)
    real, intent(in) :: x, y
    blend = half(x) + half(y) + kept(x)
  end function

  real function half(x)
    real, intent(in) :: x
    half = x / 2
  end function

  real function kept(x)
    real, intent(in) :: x
    kept = x * x
  end function

  ! CHECK-LABEL: define void @_QMstepsPoptional_argument
  ! CHECK-NOT: call {{.*}}Pmark
  ! CHECK: ret void
  subroutine optional_argument(p, q)
    real :: p, q
    !$nu inline(mark)
    call mark(p)
    !$nu inline
    call mark(p, q)
  end subroutine

  ! CHECK-LABEL: define void @_QMstepsPsection
  ! CHECK-NOT: call {{.*}}Pthird
  ! CHECK: ret void
  subroutine section(a)
    real :: a(10, 10)
    !$NU INLINE (THIRD)
    if (a(1, 1) >= 0) then
      call third(a(6:10, 7))
      call third(a(2, 10:1:-3))
    end if
  end subroutine

  ! What is not named stays, and so does what follows the region.
  ! CHECK-LABEL: define void @_QMstepsPregion
  ! CHECK-NOT: call {{.*}}P{{blend|half|mark}}
  ! CHECK: call {{.*}}Pkept
  ! CHECK-NOT: call {{.*}}P{{blend|half|mark}}
  ! CHECK: call {{.*}}Phalf
  subroutine region(a)
    real :: a(10, 10)
    integer :: i
    !$nu inline ( &
    !$nu   blend, half, &
    !$nu   mark &
    !$nu )
    do i = 2, 10
      a(i, 1) = blend(a(i - 1, 1), a(i, 2))
    end do
    call mark(a(1, 1))
    !$nu end inline
    a(1, 2) = half(a(1, 1))
  end subroutine
end module

program main
  use steps
  implicit none
  real :: a(10, 10)
  integer :: i
  a = reshape([(i / 1024.0, i = 1, 100)], [10, 10])
  call section(a)
  call region(a)
  call optional_argument(a(3, 3), a(4, 4))
  print '(10z9)', a
end program
