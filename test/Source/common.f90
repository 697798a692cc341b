! Several files may have one common block, and one of them may give it a value.

! RUN: rm -rf %t && mkdir %t && cd %t
! RUN: flang-22 -cpp -DMAIN -c %s -o main.o
! RUN: nu-fc -O2 -cpp -DNAME=once --emit=c %s -o once.c
! RUN: nu-fc -O2 -cpp -DNAME=again --emit=c %s -o again.c
! RUN: gcc -Wall -Werror -c once.c again.c
! RUN: flang-22 main.o once.o again.o -o main && ./main
! RUN: nu-fc -O2 -cpp -DNAME=once --emit=fortran %s -o once.f90
! RUN: gfortran -Wall -Werror -c once.f90
! RUN: flang-22 main.o once.o again.o -o main && ./main

#ifdef MAIN
block data
  common /tally/ n
  data n /40/
end block data

program main
  common /tally/ n
  call once
  call again
  if (n /= 42) error stop
end program
#else
subroutine NAME
  common /tally/ n
  n = n + 1
end subroutine
#endif
