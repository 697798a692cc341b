// Kernels, teams, atomics and config variables in the dialect. The program
// returns the number of wrong results.

// RUN: nu-opt %s | nu-opt | FileCheck %s
// RUN: nu-translate %s -o %t && %t --rounds=5 && not %t --rounds=4
// RUN: nu-translate %s --nu-arch=gfx90a --target=cuda,hip,cpu --emit=object -o %t.o
// RUN: %if opencl %{ nu-translate %s --target=opencl -o %t && %t --rounds=5 %}

// RUN: not nu-translate %s --emit=ptx -o %t.ptx 2>&1 | FileCheck %s --check-prefix=BOTH
// BOTH: explicit kernels and offloaded nests make two files of kernels

!ints = memref<?xi32>

memref.global "private" @rounds : memref<index> = dense<1>
// CHECK: nu.config "rounds" @rounds
nu.config "rounds" @rounds

func.func private @add_up(%n: index) -> i32 {
  %zero = arith.constant 0 : i32
  %sum = affine.for %k = 0 to %n iter_args(%before = %zero) -> i32 {
    %term = arith.index_cast %k : index to i32
    %after = arith.addi %before, %term : i32
    affine.yield %after : i32
  }
  return %sum : i32
}

// Each group reverses its part of `i` plus the sum of 0 to 3.
// CHECK: nu.kernel private @reverse(%{{.*}}: memref<?xi32>) {
nu.kernel private @reverse(%out: !ints) {
  %c4 = arith.constant 4 : index
  %c7 = arith.constant 7 : index
  // CHECK: nu.group_local "part" [8] : !nu.view<i32, 1>
  %part = nu.group_local "part" [8] : !nu.view<i32, 1>
  %i = nu.global_id 0
  %own = nu.local_id 0
  %six = func.call @add_up(%c4) : (index) -> i32
  %number = arith.index_cast %i : index to i32
  %value = arith.addi %number, %six : i32
  nu.store %value, %part[%own : index] : i32 -> !nu.view<i32, 1>
  nu.barrier
  %other = arith.subi %c7, %own : index
  %reversed = nu.load %part[%other : index] : !nu.view<i32, 1> -> i32
  memref.store %reversed, %out[%i] : !ints
}

// Its subscript is bounded only by the size of the memref.
nu.kernel private @count(%keys: !ints, %counts: !ints) {
  nu.image %keys : !ints
  %one = arith.constant 1 : i32
  %i = nu.global_id 0
  %key = memref.load %keys[%i] : !ints
  %bin = arith.index_cast %key : i32 to index
  // CHECK: nu.atomic addi %{{.*}}, %{{.*}}[%{{.*}} : index] : i32 -> memref<?xi32>
  nu.atomic addi %one, %counts[%bin : index] : i32 -> !ints
}

func.func private @differs(%array: !ints, %at: index, %wanted: i32) -> i32 {
  %got = memref.load %array[%at] : !ints
  %isWrong = arith.cmpi ne, %got, %wanted : i32
  %count = arith.extui %isWrong : i1 to i32
  return %count : i32
}

func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %groups = arith.constant 2000 : index
  %n = arith.constant 16000 : index
  %bins = arith.constant 16006 : index
  %zero = arith.constant 0 : i32
  %values = memref.alloc(%n) : !ints
  %counts = memref.alloc(%bins) : !ints
  scf.for %i = %c0 to %bins step %c1 {
    memref.store %zero, %counts[%i] : !ints
  }

  // CHECK: nu.call @reverse(%{{.*}} : memref<?xi32>) device(%{{.*}}) grid(%{{.*}}) group(%{{.*}})
  nu.call @reverse(%values : !ints) device(%c0) grid(%n) group(%c8)
  nu.call @count(%values, %counts : !ints, !ints) grid(%n) group(%c8)

  // Rotates the values to the left, once in each round.
  %global = memref.get_global @rounds : memref<index>
  %rounds = memref.load %global[] : memref<index>
  // CHECK: nu.team groups(%{{.*}}) size(%{{.*}}) {
  nu.team groups(%groups) size(%c8) {
    %i = nu.global_id 0
    %size = nu.global_size 0
    %after = arith.addi %i, %c1 : index
    %next = arith.remui %after, %size : index
    nu.do %round = %c0 to %rounds step %c1 {
      %value = memref.load %values[%next] : !ints
      nu.global_barrier
      memref.store %value, %values[%i] : !ints
      nu.global_barrier
    }
  }

  // The sum of all values goes to a cell that nothing has counted in.
  nu.directive nuwork(64)
  nu.do %i = %c0 to %n step %c1 {
    %value = memref.load %values[%i] : !ints
    nu.atomic addi %value, %counts[%c0 : index] : i32 -> !ints
  }

  %one = arith.constant 1 : i32
  %eight = arith.constant 8 : i32
  %sum = arith.constant 128088000 : i32
  %a = call @differs(%values, %c0, %eight) : (!ints, index, i32) -> i32
  %b = call @differs(%counts, %n, %one) : (!ints, index, i32) -> i32
  %c = call @differs(%counts, %c0, %sum) : (!ints, index, i32) -> i32
  %ab = arith.addi %a, %b : i32
  %wrong = arith.addi %ab, %c : i32
  return %wrong : i32
}
