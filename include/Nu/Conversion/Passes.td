//===- Passes.td - Conversions to and from nu --------------*- tablegen -*-===//

#ifndef NU_CONVERSION_PASSES_TD
#define NU_CONVERSION_PASSES_TD

include "mlir/Pass/PassBase.td"

def ImportLoopsPass : Pass<"nu-import-loops", "ModuleOp"> {
  let summary = "Bring affine and scf loops into the form that Nu models";
  let description = [{
    Loops become `nu.do`, the scalars that they carry become `nu.local`, and
    memrefs become views. Small functions that loops call are inlined. Each run
    of adjacent nests with no other side effects is wrapped in a `nu.region`.
  }];
  let dependentDialects = [
    "affine::AffineDialect", "arith::ArithDialect", "LLVM::LLVMDialect",
    "memref::MemRefDialect", "NuDialect", "scf::SCFDialect"
  ];
}

def LowerAffinePass : Pass<"nu-lower-affine"> {
  let summary = "Lower the affine dialect to scf, memref and arith";
  let description = [{
    Unlike `lower-affine`, this keeps what analyses need: sums and products are
    `nsw`, and a rounded division stays one `arith.floordivsi`.
  }];
  let dependentDialects = [
    "arith::ArithDialect", "memref::MemRefDialect", "scf::SCFDialect"
  ];
}

def NuToGPUPass : Pass<"convert-nu-to-gpu", "ModuleOp"> {
  let summary = "Outline grids as kernels, and launch them through libnurt";
  let description = [{
    Each `nu.grid` becomes a `gpu.func` in the `gpu.module` `@nu.kernels`, in
    one form for all back ends. The operations that announce accesses become
    calls. Launches refer to `@nu.device_code`, which is defined once the
    kernels are compiled. Runs after `nu-lower-affine`.
  }];
  let options = [
    Option<"fallsBackToThreads", "or-cpu", "bool", "false",
           "Run grids on threads if the program finds no device">,
    Option<"isForRanks", "ranks", "bool", "false",
           "Make each grid a function of the host, for the threads of MPI ranks">
  ];
}

def KernelsToMarkersPass : Pass<"convert-nu-kernels-to-markers", "ModuleOp"> {
  let summary = "Lower explicit kernels to functions and calls of markers";
  let description = [{
    The markers are those of `Nu/Dialect/Markers.h`, which C's directives
    become too. `lowerKernels` takes them from there, in LLVM IR.
  }];
  let dependentDialects = [
    "arith::ArithDialect", "func::FuncDialect", "LLVM::LLVMDialect",
    "memref::MemRefDialect"
  ];
}

def GridsToThreadsPass : Pass<"convert-nu-grids-to-threads"> {
  let summary = "Turn grids into parallel nests, and drop their transfers";
  let dependentDialects = ["arith::ArithDialect"];
}

def MemoryToLLVMPass : Pass<"convert-nu-memory-to-llvm"> {
  let summary = "Lower views, locals, loads and stores to the LLVM dialect";
  let description = [{
    A local becomes an `llvm.alloca` at the start of its function, or of the
    outermost parallel nest around it.
  }];
  let dependentDialects = [
    "arith::ArithDialect", "LLVM::LLVMDialect", "vector::VectorDialect"
  ];
}

def NuToRuntimePass : Pass<"convert-nu-to-runtime", "ModuleOp"> {
  let summary = "Outline parallel nests and call the runtime";
  let description = [{
    Also lowers `nu.scratch`, `nu.release`, `nu.thread_count`, `nu.thread_id`
    and the operations of guards. Runs after `convert-nu-memory-to-llvm`.
  }];
  let dependentDialects = ["arith::ArithDialect", "LLVM::LLVMDialect"];
}

def NuToSCFPass : Pass<"convert-nu-to-scf"> {
  let summary = "Lower loops, regions and fallbacks to scf, on one thread";
  let dependentDialects = [
    "arith::ArithDialect", "LLVM::LLVMDialect", "scf::SCFDialect"
  ];
}

def LibmToLLVMPass : Pass<"convert-nu-libm-to-llvm", "ModuleOp"> {
  let summary = "Lower nu.libm to calls of the C library";
  let description = [{
    Also calls the library for the `math` operations that LLVM has no exact
    intrinsic for.
  }];
  let dependentDialects = [
    "arith::ArithDialect", "func::FuncDialect", "LLVM::LLVMDialect",
    "math::MathDialect", "NuDialect", "scf::SCFDialect", "vector::VectorDialect"
  ];
}

def UpstreamToLLVMPass : Pass<"nu-convert-upstream-to-llvm", "ModuleOp"> {
  let summary = "Lower all remaining dialects to the LLVM dialect at once";
  let dependentDialects = [
    "affine::AffineDialect", "arith::ArithDialect", "cf::ControlFlowDialect",
    "LLVM::LLVMDialect", "memref::MemRefDialect", "scf::SCFDialect",
    "ub::UBDialect", "vector::VectorDialect"
  ];
}

#endif // NU_CONVERSION_PASSES_TD
