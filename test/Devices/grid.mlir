// From the step to a grid, a kernel, and the code of each back end.

// RUN: nu-opt %s --nu-import-loops --transform-interpreter -o %t.mlir 2>&1 \
// RUN:   | FileCheck %s --check-prefix=TREE
// TREE:      do i nuwork(4)
// TREE-NEXT:   do j nuwork(32)

// RUN: FileCheck %s --check-prefix=GRID --input-file=%t.mlir
// GRID:      nu.can_offload
// GRID:      nu.grid [%{{.*}}, %{{.*}}] groups [4, 32] work(
// GRID-NEXT: ^bb0(%{{.*}}: index, %{{.*}}: index):
// GRID-NEXT:   nu.reads
// GRID-NEXT:   nu.writes {{.*}} whole(
// GRID:        nu.store
// GRID:      nu.write_back{{$}}
// GRID:      nu.fallback

// RUN: nu-opt %t.mlir --nu-lower-affine --convert-nu-to-gpu | nu-opt \
// RUN:   | FileCheck %s --check-prefix=KERNEL
// KERNEL: llvm.call @__nu_device_launch
// KERNEL: llvm.call @__nu_write_back()
// KERNEL: gpu.module @nu.kernels
// KERNEL: gpu.func @nu_scale_kernel0(%{{.*}}: !llvm.ptr<1> {llvm.noalias, llvm.readonly}, %{{.*}}: i64, %{{.*}}: !llvm.ptr<1> {llvm.noalias}, {{.*}}) kernel
// KERNEL-SAME: known_block_size = array<i32: 32, 4, 1>
// KERNEL: gpu.thread_id x
// KERNEL: gpu.thread_id y

// RUN: nu-opt %t.mlir --convert-nu-grids-to-threads | FileCheck %s --check-prefix=THREADS \
// RUN:   --implicit-check-not='nu.{{grid|reads|writes|write_back|can_offload}}'
// THREADS:      nu.do parallel work(%{{.*}}) %y =
// THREADS-NEXT:   nu.do %x =

// Nothing is approximated, and only what the source fuses is fused.
// RUN: nu-translate %t.mlir --emit=ptx --nu-arch=sm_90 -o - | FileCheck %s --check-prefix=PTX
// PTX: .target sm_90
// PTX: .entry nu_scale_kernel0(
// PTX: .maxntid 128
// PTX: ld.global
// PTX: sqrt.rn.f32
// PTX: div.rn.f32
// PTX: mul.rn.f32
// PTX: add.rn.f32

// RUN: nu-translate %t.mlir --target=hip --emit=hsaco --nu-arch=gfx1100 -o %t.hsaco
// RUN: llvm-readobj --file-header --dyn-symbols %t.hsaco | FileCheck %s --check-prefix=AMD
// AMD: ABIVersion: 3
// AMD: Type: SharedObject
// AMD: EF_AMDGPU_MACH_AMDGCN_GFX1100
// AMD: Name: nu_scale_kernel0.kd

// RUN: nu-translate %t.mlir --target=opencl --emit=spirv -o - | od -An -tx4 -N8 \
// RUN:   | FileCheck %s --check-prefix=SPIRV
// SPIRV: 07230203 00010200

// The same program runs everywhere, and checks an element of its result.
// RUN: nu-translate %t.mlir -o %t.cpu && %t.cpu
// RUN: %if opencl %{ nu-translate %t.mlir --target=opencl -o %t.opencl %}
// RUN: %if opencl %{ env NU_STATS=1 %t.opencl 2>&1 | FileCheck %s --check-prefix=RAN %}
// RAN: launches=1 to_device=262144 to_host=262144 fallbacks=0

// Staging adds a second region, which survives printing and parsing.
// RUN: sed 's/^ *transform.nu.print$/transform.nu.stage i (arg1)/' %s \
// RUN:   | nu-opt --nu-import-loops --transform-interpreter | nu-opt -o %t.staged.mlir
// RUN: FileCheck %s --check-prefix=STAGED --input-file=%t.staged.mlir
// STAGED:      } shared(512) {
// STAGED-NEXT: ^bb0({{.*}}: index, %{{.*}}: !llvm.ptr<3>):
// STAGED:        nu.sync
// RUN: nu-translate %t.staged.mlir -o %t.cpu && %t.cpu
// RUN: %if opencl %{ nu-translate %t.staged.mlir --target=opencl -o %t.opencl && %t.opencl %}

!matrix = memref<?x256xf32>

func.func private @scale(%n: index, %a: !matrix, %b: !matrix) {
  %two = arith.constant 2.0 : f32
  %three = arith.constant 3.0 : f32
  affine.for %i = 0 to %n {
    affine.for %j = 0 to 256 {
      %x = affine.load %a[%i, %j] : !matrix
      %root = math.sqrt %x : f32
      %quotient = arith.divf %x, %root : f32
      %product = arith.mulf %quotient, %three : f32
      %sum = arith.addf %product, %two : f32
      affine.store %sum, %b[%i, %j] : !matrix
    }
  }
  return
}

memref.global "private" @input : memref<256x256xf32> = dense<4.0>

func.func @main() -> i32 {
  %n = arith.constant 256 : index
  %last = arith.constant 255 : index
  %input = memref.get_global @input : memref<256x256xf32>
  %a = memref.cast %input : memref<256x256xf32> to !matrix
  %b = memref.alloc(%n) : !matrix
  call @scale(%n, %a, %b) : (index, !matrix, !matrix) -> ()
  %got = memref.load %b[%last, %last] : !matrix
  %wanted = arith.constant 8.0 : f32
  %isWrong = arith.cmpf une, %got, %wanted : f32
  %status = arith.extui %isWrong : i1 to i32
  return %status : i32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(
      %root: !transform.any_op {transform.consumed}) {
    transform.nu.schedule %root : !transform.any_op {
      transform.nu.nuwork i, j (4, 32)
      transform.nu.print
    }
    transform.yield
  }
}
