// The guard lets two arrays be one, so no load may pass a store to the other.

// RUN: nu-translate %s --emit=c -o %t.c && FileCheck %s < %t.c
// RUN: gcc -O2 -Wall -Werror -fopenmp %t.c %S/Inputs/in-place.c -lm -o %t && %t
// RUN: mkdir -p %t.modules && nu-translate %s --emit=fortran -o %t.f90
// RUN: gfortran -O2 -Wall -Werror -fopenmp -J %t.modules %t.f90 %S/Inputs/in-place.c -o %t && %t
// CHECK: #pragma omp simd

func.func @shift(%n: index, %first: !llvm.ptr, %second: !llvm.ptr, %kept: !llvm.ptr) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %two = arith.constant 2.0 : f32
  nu.region {
    %a = nu.view "first" %first offset [0] strides [4] : !nu.view<f32, 1>
    %b = nu.view "second" %second offset [0] strides [4] : !nu.view<f32, 1>
    %c = nu.view "kept" %kept offset [0] strides [4] : !nu.view<f32, 1>
    nu.do %i = %c0 to %n step %c1 {
      %x = nu.load %a[%i : index] : !nu.view<f32, 1> -> f32
      %y = arith.addf %x, %two : f32
      nu.store %y, %b[%i : index] : f32 -> !nu.view<f32, 1>
      %z = nu.load %a[%i : index] : !nu.view<f32, 1> -> f32
      nu.store %z, %c[%i : index] : f32 -> !nu.view<f32, 1>
    }
  }
  return
}
