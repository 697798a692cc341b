! A nest may call the library for complex numbers, in both languages.

! RUN: rm -rf %t && mkdir %t && cd %t
! RUN: flang-22 -O2 -ffp-contract=off -cpp -DMAIN -c %s -o main.o
! RUN: flang-22 -O2 -ffp-contract=off -cpp %s main.o -o main && ./main > expected
! DEFINE: %{write} = nu-fc -O2 -ffp-contract=off -cpp %s
! DEFINE: %{flags} = -O2 -Wall -Werror -ffp-contract=off -fno-strict-aliasing -fopenmp-simd
! RUN: %{write} --emit=c -o out.c && gcc %{flags} -c out.c
! RUN: flang-22 main.o out.o -o main && ./main | diff expected -
! RUN: %{write} --emit=fortran -o out.f90 && gfortran %{flags} -c out.f90
! RUN: flang-22 main.o out.o -o main && ./main | diff expected -

#ifdef MAIN
program main
  complex(8) :: z(9)
  complex :: c(9)
  z = [(cmplx(i, 0.3d0 - i, 8), i = 1, 9)]
  c = z
  call divide(9, z, c)
  print *, z, c
end program
#else
subroutine divide(n, z, c)
  complex(8) :: z(n)
  complex :: c(n)
  !$nu unroll(2)
  do i = 1, n
    z(i) = exp(z(i)) / (z(i) + 2)
    c(i) = c(i) / (c(i) - 3)
  end do
end subroutine
#endif
