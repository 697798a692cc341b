//===- Pipelines.cpp - The pipelines that every tool shares ---------------===//

#include "Nu/Pipelines/Pipelines.h"

#include "Nu/Conversion/Passes.h"
#include "Nu/Transforms/Passes.h"

#include "mlir/Pass/PassManager.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"

using namespace mlir;

void nu::registerNuDialects(DialectRegistry &registry) {
  registry.insert<NuDialect, affine::AffineDialect, arith::ArithDialect,
                  cf::ControlFlowDialect, func::FuncDialect, LLVM::LLVMDialect,
                  math::MathDialect, memref::MemRefDialect, scf::SCFDialect,
                  ub::UBDialect, vector::VectorDialect>();
  registerBuiltinDialectTranslation(registry);
  registerLLVMDialectTranslation(registry);
}

void nu::buildLowerToLLVMPipeline(OpPassManager &passes) {
  // Affine operations are valid only in their scope, which outlining changes.
  passes.addPass(createLowerAffinePass());
  passes.addPass(createKernelsToMarkersPass());
  passes.addPass(createGridsToThreadsPass());
  // Views go before outlining, so that threads receive plain pointers.
  passes.addPass(createMemoryToLLVMPass());
  passes.addPass(createNuToRuntimePass());
  passes.addPass(createNuToSCFPass());
  passes.addPass(createLibmToLLVMPass());
  passes.addPass(createUpstreamToLLVMPass());
}

void nu::registerNuPasses() {
  registerNuConversionPasses();
  registerNuTransformPasses();
  registerDirectivePasses();
  registerPrintPasses();
  PassPipelineRegistration<>("nu-lower-to-llvm",
                             "Lower a module to the LLVM dialect",
                             buildLowerToLLVMPipeline);
}
