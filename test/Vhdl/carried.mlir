// A value that an imported loop carries becomes a register.

// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: nu-translate --emit=vhdl %s -o total.vhd && ghdl -a total.vhd
// RUN: printf 'cells 0 1\ncells 1 2\ncells 2 4\ncells 3 8\n' > data
// RUN: ghdl -r total_tb -gdata_file=data | FileCheck %s
// CHECK: result 0 {{0*}}1{{[fF]}}
// CHECK: passed: 4 iterations

func.func @total(%cells: memref<4xi32>) -> i32 {
  %start = arith.constant 16 : i32
  %total = affine.for %i = 0 to 4 iter_args(%sum = %start) -> i32 {
    %cell = affine.load %cells[%i] : memref<4xi32>
    %next = arith.addi %sum, %cell : i32
    affine.yield %next : i32
  }
  return %total : i32
}
