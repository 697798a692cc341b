// RUN: %on-each-target nu-translate

func.func @automatic(%count: i32, %from: !llvm.ptr, %to: !llvm.ptr) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.index_cast %count : i32 to index
  %a = nu.view "a" %from offset [0] strides [4] : !nu.view<i32, 1>
  %b = nu.view "b" %to offset [0] strides [4] : !nu.view<i32, 1>
  nu.do %i = %c0 to %n step %c1 {
    %next = arith.addi %i, %c1 : index
    %x = nu.load %a[%i : index] : !nu.view<i32, 1> -> i32
    %y = nu.load %a[%next : index] : !nu.view<i32, 1> -> i32
    %three = arith.constant 3 : i32
    %product = arith.muli %y, %three : i32
    %result = arith.addi %x, %product : i32
    nu.store %result, %b[%i : index] : i32 -> !nu.view<i32, 1>
  }
  return
}

func.func @directed(%count: i32, %from: !llvm.ptr, %to: !llvm.ptr) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.index_cast %count : i32 to index
  %a = nu.view "a" %from offset [0] strides [4] : !nu.view<i32, 1>
  %b = nu.view "b" %to offset [0] strides [4] : !nu.view<i32, 1>
  nu.directive nuwork(64)
  nu.do %i = %c0 to %n step %c1 {
    %next = arith.addi %i, %c1 : index
    %x = nu.load %a[%i : index] : !nu.view<i32, 1> -> i32
    %y = nu.load %a[%next : index] : !nu.view<i32, 1> -> i32
    %result = arith.subi %x, %y : i32
    nu.store %result, %b[%i : index] : i32 -> !nu.view<i32, 1>
  }
  return
}
