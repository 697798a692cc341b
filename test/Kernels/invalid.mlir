// RUN: split-file %s %t
// RUN: nu-opt --split-input-file --verify-diagnostics %t/operations.mlir
// RUN: not nu-translate %t/calls.mlir -o %t/out 2>&1 | FileCheck %s

//--- operations.mlir
func.func @f(%x: f32, %a: memref<f32>) {
  // expected-error @below {{cannot apply 'addi' to 'f32'}}
  nu.atomic addi %x, %a[] : f32 -> memref<f32>
  return
}

// -----
func.func @f(%n: index) {
  // expected-error @below {{finds no 'nu.kernel' @f}}
  nu.call @f(%n : index) grid(%n) group(%n)
  return
}

// -----
nu.kernel @k(%x: f32) {}
func.func @f(%n: index) {
  // expected-error @below {{needs arguments for '(f32) -> ()'}}
  nu.call @k(%n : index) grid(%n) group(%n)
  return
}

// -----
memref.global @table : memref<2xi32> = dense<0>
// expected-error @below {{needs the definition of a writable 'memref.global' without dimensions}}
nu.config "t" @table

//--- calls.mlir
func.func private @elsewhere()
nu.kernel @k() {
  // CHECK: calls.mlir:4:3: error: a kernel cannot call 'elsewhere'
  func.call @elsewhere() : () -> ()
}
