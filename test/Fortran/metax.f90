! The examples of the Metax talk, in Nu's directives: inlining past an optional
! argument and a section, one dimension for a module's array, unrolling by five,
! and nested records as arrays. Inlining/modules.test has its larger case study.
!
! RUN: rm -rf %t.modules && mkdir %t.modules
! RUN: env WIDTHS=widest %same-as-flang -J %t.modules
! RUN: nu-fc -J %t.modules -S -emit-llvm %s -o - | FileCheck %s
! RUN: nu-fc -J %t.modules --nu-print=scheduled -c %s -o %t.o 2>&1 \
! RUN:   | FileCheck %s --check-prefix=UNROLLED

module shared
  implicit none
  ! CHECK-DAG: @_QMsharedEgrid = global [100 x float]
  real :: grid(10, 10)
  !$nu linearize(grid)

  type inner
    integer :: count
  end type
  type outer
    real :: weight
    type(inner) :: part
  end type
  ! CHECK-DAG: @_QMsharedEitems.aos_to_soa.0 = global [100 x float]
  ! CHECK-DAG: @_QMsharedEitems.aos_to_soa.4 = global [100 x i32]
  type(outer) :: items(100)
  !$nu aos_to_soa(items)
contains
  subroutine set(always, maybe)
    integer :: always
    integer, optional :: maybe
    always = 100
    if (present(maybe)) maybe = 200
  end subroutine

  subroutine set_third(column)
    real :: column(:)
    column(3) = 42
  end subroutine
end module

! CHECK-LABEL: define void @inlines_
! CHECK-NOT: call {{.*}}Pset
! CHECK: ret void
subroutine inlines(number, matrix)
  use shared
  integer :: number
  real :: matrix(10, 10)
  !$nu inline(set)
  call set(number)
  !$nu inline(set_third)
  call set_third(matrix(6:10, 7))
end subroutine

! CHECK-LABEL: define void @writes_
! CHECK: store i32 9, ptr getelementptr {{.*}}items.aos_to_soa.4, i64 {{4|16}})
subroutine writes
  use shared
  grid(3, 3) = 1
  grid(5, 1) = 2
  items(5)%part%count = 9
end subroutine

real function reads()
  use shared
  reads = grid(5, 1) + 10 * grid(3, 3) + 100 * items(5)%part%count + items(5)%weight
end function

! UNROLLED: nu.do
! UNROLLED-COUNT-5: nu.store
! UNROLLED: nu.do
subroutine unrolls(n, line)
  integer :: n, i
  real :: line(n)
  !$nu unroll(5)
  do i = 1, n
    line(i) = i * 0.5
  end do
end subroutine

program main
  implicit none
  real, external :: reads
  real :: matrix(10, 10) = 0, line(13) = 0
  integer :: number = 0
  call inlines(number, matrix)
  call writes
  call unrolls(12, line)
  print *, number, maxloc(matrix), reads(), line
  if (number /= 100 .or. matrix(8, 7) /= 42 .or. reads() /= 912) error stop
end program
