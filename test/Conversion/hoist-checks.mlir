// RUN: nu-opt %s --nu-import-loops | FileCheck %s
// RUN: nu-translate %s -o %t && %t

// Counts the iterations of a triangle, or gives -1 if `i + j < %size` may fail.
// CHECK-LABEL: @triangle
// CHECK: cf.cond_br
// CHECK: call @declined
// CHECK-NOT: nu.require
// CHECK: nu.region
// CHECK-NOT: nu.require
func.func @triangle(%n: i64, %size: i64) -> i64 attributes {nu.otherwise = @declined} {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %c3 = arith.constant 3 : i64
  %all = scf.for %i = %c0 to %n step %c3 iter_args(%outer = %c0) -> i64 : i64 {
    %row = scf.for %j = %c0 to %i step %c1 iter_args(%count = %outer) -> i64 : i64 {
      %at = arith.addi %i, %j : i64
      %fits = arith.cmpi slt, %at, %size : i64
      nu.require %fits
      %next = arith.addi %count, %c1 : i64
      scf.yield %next : i64
    }
    scf.yield %row : i64
  }
  return %all : i64
}

func.func private @declined(%n: i64, %size: i64) -> i64 {
  %none = arith.constant -1 : i64
  return %none : i64
}

// Counts the indices below %size. The first expectation gets a version; the
// second fails in every run.
// CHECK-LABEL: @versions
// CHECK: scf.if %[[HOLDS:.*]] {
// CHECK-NOT: arith.cmpi slt
// CHECK: arith.cmpi sgt
// CHECK: nu.fallback unless %[[HOLDS]]
// CHECK: arith.cmpi slt
func.func @versions(%n: i64, %size: i64) -> i64 {
  %true = arith.constant true
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %all = scf.for %i = %c0 to %n step %c1 iter_args(%count = %c0) -> i64 : i64 {
    %fits = arith.cmpi slt, %i, %size : i64
    %usual = llvm.intr.expect %fits, %true : i1
    %later = arith.cmpi sgt, %i, %c0 : i64
    %hoped = llvm.intr.expect %later, %true : i1
    %both = arith.andi %usual, %hoped : i1
    %one = arith.extui %both : i1 to i64
    %next = arith.addi %count, %one : i64
    scf.yield %next : i64
  }
  return %all : i64
}

// CHECK-LABEL: @main
func.func @main() {
  %none = arith.constant -1 : i64
  %c7 = arith.constant 7 : i64
  %c8 = arith.constant 8 : i64
  %c9 = arith.constant 9 : i64
  %c11 = arith.constant 11 : i64
  %c12 = arith.constant 12 : i64
  // The largest i is 6, so the largest subscript is 11.
  %a = call @triangle(%c9, %c12) : (i64, i64) -> i64
  call @same(%a, %c9) : (i64, i64) -> ()
  %b = call @triangle(%c9, %c11) : (i64, i64) -> i64
  call @same(%b, %none) : (i64, i64) -> ()
  %c = call @versions(%c9, %c9) : (i64, i64) -> i64
  call @same(%c, %c8) : (i64, i64) -> ()
  %d = call @versions(%c9, %c8) : (i64, i64) -> i64
  call @same(%d, %c7) : (i64, i64) -> ()
  return
}

func.func private @same(%x: i64, %y: i64) {
  %equal = arith.cmpi eq, %x, %y : i64
  cf.assert %equal, "wrong result"
  return
}
