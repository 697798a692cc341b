//===- EmbedKernels.cpp - Compiles kernels into their host module ---------===//

#include "Nu/Pipelines/Offload.h"

#include "Nu/Conversion/Kernels.h"
#include "Nu/Conversion/Passes.h"
#include "Nu/Pipelines/Pipelines.h"
#include "Nu/Target/Placeholders.h"

#include "mlir/Dialect/DLTI/DLTI.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "mlir/Target/LLVMIR/Import.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::nu;

namespace {

class EmbedKernels : public PassWrapper<EmbedKernels, OperationPass<ModuleOp>> {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(EmbedKernels)

  EmbedKernels(DeviceTargets targets, ImageObserver observe)
      : targets(std::move(targets)), observe(std::move(observe)) {}

  void getDependentDialects(DialectRegistry &registry) const override {
    OpPassManager lowering(ModuleOp::getOperationName());
    buildLowerToLLVMPipeline(lowering);
    lowering.getDependentDialects(registry);
    registry.insert<DLTIDialect>();
  }
  void runOnOperation() override;

private:
  /// The globals that hold the code of `kernels`. Null after an error.
  OwningOpRef<ModuleOp> compile(ModuleOp kernels);

  DeviceTargets targets;
  ImageObserver observe;
};

} // namespace

OwningOpRef<ModuleOp> EmbedKernels::compile(ModuleOp kernels) {
  PassManager lowering(&getContext());
  buildLowerToLLVMPipeline(lowering);
  if (failed(lowering.run(kernels)))
    return nullptr;
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> translated =
      translateModuleToLLVMIR(kernels, context);
  if (!translated)
    return nullptr;
  for (auto kernel : kernels.getOps<LLVM::LLVMFuncOp>())
    if (auto line = kernel.getLoc()->findInstanceOf<FileLineColLoc>())
      translated->getFunction(kernel.getName())
          ->addFnAttr(placeholders::location,
                      (llvm::sys::path::filename(line.getFilename()) + ":" +
                       Twine(line.getLine()))
                          .str());

  auto data = std::make_unique<llvm::Module>("data", context);
  llvm::Expected<llvm::GlobalVariable *> code =
      embedKernels(*data, *translated, targets, observe);
  if (!code) {
    emitError(kernels.getLoc(), toString(code.takeError()));
    return nullptr;
  }
  (*code)->setName(deviceCodeName);
  return translateLLVMIRToModule(
      std::move(data), &getContext(), /*emitExpensiveWarnings=*/false,
      /*dropDICompositeTypeElements=*/false, /*loadAllDialects=*/false);
}

/// Declarations of the kernels that stay in `host`. Null if there are none.
static OwningOpRef<ModuleOp> declareRankKernels(ModuleOp host) {
  OwningOpRef<ModuleOp> kernels;
  for (auto entry : host.getOps<LLVM::LLVMFuncOp>()) {
    if (!entry->removeAttr(rankKernelAttrName))
      continue;
    if (!kernels)
      kernels = ModuleOp::create(entry.getLoc());
    auto builder = OpBuilder::atBlockEnd(kernels->getBody());
    LLVM::LLVMFuncOp::create(builder, entry.getLoc(), entry.getName(),
                             entry.getFunctionType());
  }
  return kernels;
}

void EmbedKernels::runOnOperation() {
  ModuleOp host = getOperation();
  OwningOpRef<ModuleOp> kernels = targets.areRankThreads()
                                      ? declareRankKernels(host)
                                      : extractKernels(host);
  if (!kernels)
    return;
  OwningOpRef<ModuleOp> data = compile(*kernels);
  if (!data)
    return signalPassFailure();
  host.lookupSymbol(deviceCodeName)->erase();
  for (auto global : llvm::make_early_inc_range(data->getOps<LLVM::GlobalOp>()))
    global->moveBefore(host.getBody(), host.getBody()->end());
}

void nu::buildLowerForTargetsPipeline(OpPassManager &passes,
                                      const DeviceTargets &targets,
                                      const ImageObserver &observe) {
  if (targets.hasDevice()) {
    // Affine operations are valid only in their scope, which outlining changes.
    passes.addPass(createLowerAffinePass());
    passes.addPass(
        createNuToGPUPass({targets.includesCpu, targets.areRankThreads()}));
    passes.addPass(std::make_unique<EmbedKernels>(targets, observe));
  }
  buildLowerToLLVMPipeline(passes);
}
