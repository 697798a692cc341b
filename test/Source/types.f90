! A derived type is the same type in all files. Fortran output cannot say so.

! RUN: rm -rf %t && mkdir %t && cd %t
! RUN: nu-fc -O2 -cpp --emit=c %s -o pets.c
! RUN: gcc -O2 -Wall -Werror -fno-strict-aliasing -c pets.c
! RUN: flang-22 -O2 -cpp -DMAIN %s pets.o -o main && ./main
! RUN: not nu-fc -O2 -cpp --emit=fortran %s 2>&1 | FileCheck %s

! A type may be copied if it stays within the file, but not if it leaves.
! RUN: nu-fc -O2 -cpp -DOWN --emit=fortran %s -o own.f90
! RUN: not nu-fc -O2 -cpp -DOWN -DPUBLIC --emit=fortran %s 2>&1 | FileCheck %s --check-prefix=PUBLIC
! RUN: not nu-fc -O2 -cpp -DOWN -DLEAVES --emit=fortran %s 2>&1 | FileCheck %s --check-prefix=LEAVES

#ifdef OWN
module herds
  type :: cow
    real :: milk
  end type
#ifdef PUBLIC
  ! PUBLIC: types.f90:[[@LINE+1]]:{{.*}} all files must share the type 'cow'
  type(cow), allocatable :: barn(:)
#endif
  interface
    subroutine sell(herd)
      class(*) :: herd(:)
    end subroutine
  end interface
contains
  subroutine feed(herd)
    type(cow) :: herd(:)
    herd%milk = 2
  end subroutine
  real function yield(n)
    type(cow), allocatable :: herd(:)
    allocate (herd(n))
    call feed(herd)
#ifdef LEAVES
    ! LEAVES: types.f90:[[@LINE+1]]:{{.*}} all files must share the type 'cow'
    call sell(herd)
#endif
    yield = sum(herd%milk)
  end function
end module
#elif defined(MAIN)
program main
  use pets
  type(pet) :: any
  type(bird) :: tweety
  if (legs(any) /= 4 .or. legs(tweety) /= 2) error stop
end program
#else
module pets
  type :: pet
    integer :: age = 1
  end type
  type, extends(pet) :: bird
    integer :: wings = 2
  end type
contains
  integer function legs(animal)
    class(pet), intent(in) :: animal
    legs = 4
    ! CHECK: types.f90:{{[0-9]+}}:{{.*}} all files must share the type 'bird'
    select type (animal)
    type is (bird)
      legs = 2
    end select
  end function
end module
#endif
