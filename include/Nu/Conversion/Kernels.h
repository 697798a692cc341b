//===- Kernels.h - What becomes of outlined kernels -----------------------===//

#ifndef NU_CONVERSION_KERNELS_H
#define NU_CONVERSION_KERNELS_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::gpu {
class GPUFuncOp;
} // namespace mlir::gpu

namespace mlir::nu {

/// The symbols that `convert-nu-to-gpu` adds: the `gpu.module`, and the
/// runtime's `NuModule`, which is left undefined.
constexpr StringLiteral kernelModuleName = "nu.kernels";
constexpr StringLiteral deviceCodeName = "nu.device_code";

/// Marks the entries that it makes for ranks instead, in the order of their
/// numbers.
constexpr StringLiteral rankKernelAttrName = "nu.rank_kernel";

/// The attribute in which `convert-nu-kernels-to-markers` lists the global, the
/// kind and the option of each `nu.config`.
constexpr StringLiteral configAttrName = "nu.config";

/// Gives `kernel` a work-group attribution of `bytes`, aligned to 16, and
/// returns its address: a `!llvm.ptr<3>` at the kernel's start, to be a view's
/// base.
Value addGroupMemory(gpu::GPUFuncOp kernel, int64_t bytes);

/// What a launch must reserve for the attributions of `kernel`.
int64_t countGroupMemoryBytes(gpu::GPUFuncOp kernel);

/// Takes the kernels out of `host`, in order, as functions that the lowering
/// for the CPU accepts. Where back ends differ they call the placeholders of
/// Nu/Target/Placeholders.h. Null if there are none.
OwningOpRef<ModuleOp> extractKernels(ModuleOp host);

} // namespace mlir::nu

#endif // NU_CONVERSION_KERNELS_H
