//===- PassRunner.cpp - Runs LLVM's passes by name ------------------------===//

#include "Nu/Target/PassRunner.h"

#include "llvm/Passes/PassBuilder.h"

using namespace llvm;

template <typename Unit>
static void run(Unit &unit, StringRef pipeline, TargetMachine *target) {
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  llvm::ModuleAnalysisManager modules;
  PipelineTuningOptions tuning;
  tuning.SLPVectorization = true;
  PassBuilder builder(target, tuning);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);
  llvm::PassManager<Unit> passes;
  cantFail(builder.parsePassPipeline(passes, pipeline));
  passes.run(unit, std::get<llvm::AnalysisManager<Unit> &>(
                       std::tie(modules, functions)));
}

void mlir::nu::runPasses(Module &module, StringRef pipeline,
                         TargetMachine *target) {
  run(module, pipeline, target);
}

void mlir::nu::runPasses(Function &function, StringRef pipeline) {
  run(function, pipeline, nullptr);
}
