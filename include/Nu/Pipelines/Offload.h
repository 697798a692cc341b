//===- Offload.h - The lowering for devices -------------------------------===//

#ifndef NU_PIPELINES_OFFLOAD_H
#define NU_PIPELINES_OFFLOAD_H

#include "Nu/Target/Devices.h"

namespace mlir {
class ModuleOp;
class OpPassManager;
} // namespace mlir

namespace llvm {
class LLVMContext;
} // namespace llvm

namespace mlir::nu {

/// `buildLowerToLLVMPipeline`, with grids compiled for `targets` and embedded
/// in the module. Code that has any must be linked with libnurt.
void buildLowerForTargetsPipeline(OpPassManager &passes,
                                  const DeviceTargets &targets,
                                  const ImageObserver &observe = nullptr);

/// Translates the result of that pipeline to LLVM IR, and lowers its explicit
/// kernels there. Returns null after emitting an error.
std::unique_ptr<llvm::Module> translateWithKernels(ModuleOp module,
                                                   const DeviceTargets &targets,
                                                   const ImageObserver &observe,
                                                   llvm::LLVMContext &context);

} // namespace mlir::nu

#endif // NU_PIPELINES_OFFLOAD_H
