//===- OptimizeLoops.cpp - Nu as a pass of the host compiler --------------===//

#include "Nu/Frontend/OptimizeLoops.h"

#include "Complex.h"
#include "Dialog/Dialog.h"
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

PreservedAnalyses OptimizeLoopsPass::run(Module &module,
                                         ModuleAnalysisManager &manager) {
  if (isFortran(module))
    adoptFortranModule(module);
  std::optional<mlir::nu::extension::Fault> misfit;
  if (options.library)
    misfit = attachTemplates(module, *options.library, options.hasDevice);
  SmallPtrSet<Function *, 8> marked = prepareMarkers(module);
  bool hasFiles = !options.schedule.empty() || !options.writeSchedule.empty();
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

  HeapGlobals heapGlobals(module, manager);
  FunctionAnalysisManager &analyses =
      manager.getResult<FunctionAnalysisManagerModuleProxy>(module)
          .getManager();
  NestModule nests(options);
  MessageHandler showMessage = isFortran(module) && !options.showMessage
                                   ? printFortranMessage
                                   : options.showMessage;
  Report report(module.getContext(), showMessage);
  auto check = [&](const mlir::nu::Refusal &refusal) {
    if (refusal)
      report.show(DS_Error, *refusal);
  };
  if (options.library)
    mlir::nu::useLibrary(nests.getContext(), *options.library);
  if (misfit)
    check(mlir::nu::toRemark(*misfit, &nests.getContext()));
  mlir::nu::Replay replay(module.getSourceFileName(), &nests.getContext());
  if (!options.schedule.empty())
    check(replay.read(options.schedule));
  if (options.exportsLoops)
    exportLoops(module, std::exchange(functions, {}), analyses,
                nests.getModule(), options.exporter, report);
  bool needsRuntime = false;
  Summaries summaries(module, analyses, options.hasSummaries);
  // Directives inside a region are about each thread's share.
  if (marked.empty() && !options.hasDevice && !options.exporter &&
      (options.isAutomatic || hasFiles)) {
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
  Dialog dialog(options, report, nests.getContext());

  SmallVector<std::unique_ptr<PreparedFunction>> improved;
  for (Function *function : functions) {
    if (std::optional<StringRef> reason = findAutomaticObstacle(*function);
        reason && !marked.contains(function) &&
        !replay.mentions(function->getName())) {
      for (Loop *nest : analyses.getResult<LoopAnalysis>(*function))
        report.fates.push_back({.span = findSpan(nest, nests.getContext()),
                                .remarks = {explain({{}, reason->str()}, *nest,
                                                    nests.getContext())}});
      continue;
    }
    auto prepared = dialog.run(*function, [&] {
      return std::make_unique<PreparedFunction>(
          *function, analyses,
          /*dropsProbes=*/hasProbes(*function) && !options.checksAssumptions,
          marked.contains(function) ? Reshaping::None
          : options.hasDevice       ? Reshaping::ForDevice
                                    : Reshaping::ForHost);
    });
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
  improved.clear();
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
    hideRuntimeRemarks(module.getContext());
  }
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
  return PreservedAnalyses::none();
}

} // namespace llvm::nu
