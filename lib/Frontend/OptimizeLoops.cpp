//===- OptimizeLoops.cpp - Nu as a pass of the host compiler --------------===//

#include "Nu/Frontend/OptimizeLoops.h"

#include "Complex.h"
#include "Dialog/Dialog.h"
#include "ExpandBits.h"
#include "Export.h"
#include "Fortran/Fortran.h"
#include "FunctionObstacles.h"
#include "FunctionOptimizer.h"
#include "HeapGlobals.h"
#include "OpenMP/WholeLoops.h"
#include "Probes.h"
#include "Sarif.h"
#include "SourceNames.h"
#include "Summaries/AnnounceCalls.h"
#include "Templates.h"

#include "Nu/Frontend/LowerKernels.h"
#include "Nu/Target/Runtime.h"
#include "Nu/Transforms/UserDirectives.h"

#include "llvm/Analysis/CFG.h"

namespace llvm::nu {

static bool hasLoops(const Function &function) {
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> backEdges;
  if (!function.isDeclarationForLinker() &&
      !function.hasFnAttribute(compiledAttribute))
    FindFunctionBackedges(function, backEdges);
  return !backEdges.empty();
}

static bool hasScheduleFiles(const OptimizeLoopsOptions &options) {
  return !options.schedule.empty() || !options.writeSchedule.empty();
}

namespace {
class ModuleOptimizer {
public:
  /// The functions in `marked` have directives.
  ModuleOptimizer(Module &module, ModuleAnalysisManager &manager,
                  const OptimizeLoopsOptions &options,
                  const SmallPtrSetImpl<Function *> &marked)
      : module(module), options(options), marked(marked),
        heapGlobals(module, manager),
        analyses(manager.getResult<FunctionAnalysisManagerModuleProxy>(module)
                     .getManager()),
        nests(options),
        report(module.getContext(), isFortran(module) && !options.showMessage
                                        ? printFortranMessage
                                        : options.showMessage),
        replay(module.getSourceFileName(), &nests.getContext()) {}

  void readInputs(const std::optional<mlir::nu::extension::Fault> &misfit);
  void optimize(ArrayRef<Function *> functions);
  void link();
  void writeOutputs();

private:
  void optimizeWorksharing(Summaries &summaries);
  bool leavesAlone(Function &function);
  std::unique_ptr<PreparedFunction> prepare(Function &function);
  void check(const mlir::nu::Refusal &refusal) {
    if (refusal)
      report.show(DS_Error, *refusal);
  }

  Module &module;
  const OptimizeLoopsOptions &options;
  const SmallPtrSetImpl<Function *> &marked;
  HeapGlobals heapGlobals;
  FunctionAnalysisManager &analyses;
  NestModule nests;
  Report report;
  mlir::nu::Replay replay;
  bool needsRuntime = false;
};
} // namespace

void ModuleOptimizer::readInputs(
    const std::optional<mlir::nu::extension::Fault> &misfit) {
  if (options.library)
    mlir::nu::useLibrary(nests.getContext(), *options.library);
  if (misfit)
    check(mlir::nu::toRemark(*misfit, &nests.getContext()));
  if (!options.schedule.empty())
    check(replay.read(options.schedule));
}

void ModuleOptimizer::optimizeWorksharing(Summaries &summaries) {
  auto mayWait = std::bind_front(&Summaries::mayKnow, &summaries);
  optimizeWholeLoops(module, mayWait, [&](Function &whole) {
    PreparedFunction prepared(whole, analyses, /*dropsProbes=*/false,
                              Reshaping::ForHost);
    prepared.summaries = &summaries;
    bool isTaken = optimizeWhole(prepared, nests, report, replay, options);
    if (isTaken)
      prepared.replaceOriginal();
    analyses.clear(whole, whole.getName());
    needsRuntime |= isTaken;
    return isTaken;
  });
}

/// Reports why, if so.
bool ModuleOptimizer::leavesAlone(Function &function) {
  std::optional<StringRef> reason = findAutomaticObstacle(function);
  if (!reason || marked.contains(&function) ||
      replay.mentions(function.getName()))
    return false;
  for (Loop *nest : analyses.getResult<LoopAnalysis>(function))
    report.fates.push_back(
        {.span = findSpan(nest, nests.getContext()),
         .remarks = {explain({{}, reason->str()}, *nest, nests.getContext())}});
  return true;
}

std::unique_ptr<PreparedFunction> ModuleOptimizer::prepare(Function &function) {
  return std::make_unique<PreparedFunction>(
      function, analyses,
      /*dropsProbes=*/hasProbes(function) && !options.checksAssumptions,
      marked.contains(&function) ? Reshaping::None
      : options.hasDevice        ? Reshaping::ForDevice
                                 : Reshaping::ForHost);
}

void ModuleOptimizer::optimize(ArrayRef<Function *> functions) {
  if (options.exporter)
    for_each(module, expandBitOperations);
  if (options.exportsLoops)
    exportLoops(module, std::exchange(functions, {}), analyses,
                nests.getModule(), options.exporter, report);
  Summaries summaries(module, analyses, options.hasSummaries);
  // Directives inside a region are about each thread's share.
  if (marked.empty() && !options.hasDevice && !options.exporter &&
      (options.isAutomatic || hasScheduleFiles(options)))
    optimizeWorksharing(summaries);

  Dialog dialog(options, report, nests.getContext());
  SmallVector<std::unique_ptr<PreparedFunction>> improved;
  for (Function *function : functions) {
    if (leavesAlone(*function))
      continue;
    auto prepared = dialog.run(*function, [&] { return prepare(*function); });
    // Moving a call takes the runtime, which source lacks.
    prepared->summaries = options.exporter ? nullptr : &summaries;
    if (optimizeFunction(*prepared, nests, report, replay, options))
      improved.push_back(std::move(prepared));
  }
  dialog.reportLapsed();
  if (options.hasDevice && !options.exporter)
    for (std::unique_ptr<PreparedFunction> &prepared : improved)
      announceCalls(*prepared, summaries);
  summaries.finish();
  // Only now, since later functions may have had to inline the originals.
  for (std::unique_ptr<PreparedFunction> &prepared : improved)
    prepared->replaceOriginal();
  needsRuntime |= !improved.empty() && !options.exporter;
}

void ModuleOptimizer::link() {
  eraseMarkers(module);
  // Attempts that were given up are to leave no trace.
  for (Function &function : make_early_inc_range(module))
    if (function.isIntrinsic() && function.use_empty())
      function.eraseFromParent();
  if (!options.exporter)
    nests.linkInto(module);
  eraseUnusedComplexParts(module);
  if (needsRuntime) {
    heapGlobals.addScopes(module);
    mlir::nu::linkRuntime(module);
  }
}

void ModuleOptimizer::writeOutputs() {
  if (!report.hasErrors)
    check(replay.checkAllUsed());
  if (!report.hasErrors && !options.writeSchedule.empty())
    check(replay.write(options.writeSchedule));
  if (!report.hasErrors && options.exporter && !options.exportsLoops)
    exportProgram(module, nests.getModule(), options.exporter, report);
  if (!options.sarifFolder.empty())
    if (Error error =
            writeSarif(report, module.getSourceFileName(), options.sarifFolder))
      report.show(DS_Error, {mlir::UnknownLoc::get(&nests.getContext()),
                             toString(std::move(error))});
  if (options.report)
    printReport(report.getRemarks(), module.getSourceFileName(), errs());
  // flang would take no notice of an error, and write the object.
  if (report.hasErrors && isFortran(module) && !options.showMessage)
    endCompilation();
}

PreservedAnalyses OptimizeLoopsPass::run(Module &module,
                                         ModuleAnalysisManager &manager) {
  if (isFortran(module))
    adoptFortranModule(module);
  std::optional<mlir::nu::extension::Fault> misfit;
  if (options.library)
    misfit = attachTemplates(module, *options.library, options.hasDevice);
  SmallPtrSet<Function *, 8> marked = prepareMarkers(module);
  bool hasFiles = hasScheduleFiles(options);
  SmallVector<Function *> functions;
  for (Function &function : module)
    if (marked.contains(&function) ||
        ((options.isAutomatic || hasFiles || options.exportsLoops) &&
         hasLoops(function) && !isAllStandardLibrary(function)))
      functions.push_back(&function);
  // A file without loops replaces the log of its last version too.
  if (functions.empty() && !hasFiles && !misfit && !options.hasSummaries &&
      options.sarifFolder.empty() && !options.exporter)
    return PreservedAnalyses::all();

  hideRuntimeRemarks(module.getContext());
  ModuleOptimizer optimizer(module, manager, options, marked);
  optimizer.readInputs(misfit);
  optimizer.optimize(functions);
  optimizer.link();
  optimizer.writeOutputs();
  return PreservedAnalyses::none();
}

} // namespace llvm::nu
