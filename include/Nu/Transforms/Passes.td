//===- Passes.td - Passes over nu regions ------------------*- tablegen -*-===//

#ifndef NU_TRANSFORMS_PASSES_TD
#define NU_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

def OptimizePass : Pass<"nu-optimize"> {
  let summary = "Schedule every nu.region, as directed or automatically";
  let description = [{
    A region that gains becomes its run-time guard, its scheduled code and a
    `nu.fallback`. Any other stays as it is. The default machine is baseline
    x86-64.
  }];
  let options = [
    Option<"vectorBytes", "vector-bytes", "int64_t", "Machine().vectorBytes",
           "The size of a vector register">,
    Option<"vectorRegisters", "vector-registers", "int64_t",
           "Machine().vectorRegisters", "How many vector registers there are">,
    Option<"hasMaskedAccess", "masked-access", "bool",
           "Machine().hasMaskedAccess",
           "Whether vector loads and stores can skip lanes cheaply">,
    Option<"l1Bytes", "l1-bytes", "int64_t", "Machine().l1Bytes",
           "The size of a core's first data cache">,
    Option<"l2Bytes", "l2-bytes", "int64_t", "Machine().l2Bytes",
           "The size of a core's second cache">,
    Option<"isAutomatic", "auto", "bool", "true",
           "Whether nests without directives are scheduled">,
    Option<"report", "report", "bool", "false",
           "Emit remarks on what became of each region">,
    Option<"schedule", "schedule", "std::string", "",
           "A schedule file to replay">,
    Option<"writeSchedule", "write-schedule", "std::string", "",
           "A schedule file to write">,
    Option<"hasDevice", "device", "bool", "false",
           "Whether nests are offloaded">,
    Option<"hasDeviceLibrary", "device-library", "bool", "true",
           "Whether the device has exp and the like">,
    Option<"hasRanks", "ranks", "bool", "false",
           "Whether the devices are the threads of MPI ranks">,
    Option<"isForSource", "source", "bool", "false",
           "Whether the nests will be written as C or Fortran">
  ];
  let dependentDialects = [
    "affine::AffineDialect", "arith::ArithDialect", "LLVM::LLVMDialect",
    "scf::SCFDialect", "vector::VectorDialect"
  ];
}

def ArraySSAPass : Pass<"nu-array-ssa"> {
  let summary = "Apply transformations on array SSA wherever they are legal";
  let description = [{
    Takes each of `run` in turn through every nest of every `nu.region`, as in
    `--nu-array-ssa=run=propagate,substitute,trim`. A region that changes
    becomes its run-time guard, its new code and a `nu.fallback`.
  }];
  let options = [
    ListOption<"transformations", "run", "std::string",
               "Any of propagate, substitute, expand, contract, eliminate and "
               "trim; by default propagate and trim">,
    Option<"array", "array", "std::string", "", "Only the array of this name">,
    Option<"report", "report", "bool", "false",
           "Emit the steps that were taken as a remark">
  ];
  let dependentDialects = [
    "affine::AffineDialect", "arith::ArithDialect", "LLVM::LLVMDialect",
    "scf::SCFDialect", "vector::VectorDialect"
  ];
}

#endif // NU_TRANSFORMS_PASSES_TD
