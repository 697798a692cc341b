//===- OptimizeLoops.cpp - Nu as a pass of the host compiler --------------===//
//
// Tries the largest candidates first: each run of adjacent nests, then each
// nest alone, then the loops inside it. So a loop is raised at most twice for
// itself and for each loop around it. A directed loop is a candidate as it
// stands, and the loops around it are none.
//
//===----------------------------------------------------------------------===//

#include "Nu/Frontend/OptimizeLoops.h"

#include "Attempt.h"
#include "Complex.h"
#include "Dispatch.h"
#include "Facts.h"
#include "Fortran/Fortran.h"
#include "FunctionObstacles.h"
#include "NestModule.h"
#include "Probes.h"
#include "Report.h"
#include "RowLookups.h"
#include "SourceNames.h"

#include "Nu/Frontend/LowerKernels.h"
#include "Nu/Target/Machine.h"
#include "Nu/Target/Runtime.h"
#include "Nu/Transforms/Replay.h"

#include "mlir/IR/Verifier.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Signals.h"

namespace llvm::nu {

using mlir::nu::Remark;
using mlir::nu::raising::RaisedCandidate;

namespace {
class FunctionOptimizer {
public:
  FunctionOptimizer(PreparedFunction &function, NestModule &nests,
                    Report &report, mlir::nu::Replay &replay,
                    const OptimizeLoopsOptions &options)
      : function(function), nests(nests), report(report), replay(replay),
        options(options),
        checksFacts(options.checksAssumptions && function.directed.hasFacts() &&
                    !findObstacle(function.original)),
        isAutomatic(options.isAutomatic && !checksFacts &&
                    !findAutomaticObstacle(function.original)),
        machine(mlir::nu::describeMachine(
            function.copy.getParent()->getTargetTriple(),
            function.copy.getFnAttribute("target-cpu").getValueAsString(),
            function.copy.getFnAttribute("target-features")
                .getValueAsString())) {
    machine.hasDevice = options.hasDevice;
    machine.hasDeviceLibrary = options.hasDeviceLibrary;
  }

  /// Returns whether the function was changed.
  bool run();

private:
  void optimizeSiblings(ArrayRef<Loop *> siblings, const StringSet<> &said);
  ArrayRef<Loop *> findFusedRun(ArrayRef<Loop *> siblings);
  void optimizeAlone(Loop &nest, StringSet<> said);
  bool optimize(ArrayRef<Loop *> run, SmallVectorImpl<Remark> &reasons);
  std::optional<mlir::nu::Outcome> rehearse(ArrayRef<Loop *> run);
  bool holdsRefusal(Loop &nest);
  bool givesContext(Loop &nest);
  void applyDirectives(ArrayRef<Loop *> run);
  ArrayRef<Directive> findDirectives(const Loop &nest) const;
  void refuseDirectives(const Loop &nest, const Obstacle &obstacle);
  void warnOfInnerFacts(ArrayRef<Loop *> run);
  void warnAsWritten(const Loop &nest, const Twine &reason);
  mlir::nu::NestPlace getPlace(const Loop &nest) const {
    return {
        function.original.getName(),
        mlir::nu::raising::getLocation(nest.getStartLoc(), nests.getContext())};
  }
  bool enclosesRequests(Loop &nest);
  ArrayRef<Loop *> replayRun(ArrayRef<Loop *> siblings,
                             const mlir::nu::NestSchedule &given);
  std::optional<mlir::nu::Outcome> schedule(Attempt &attempt);
  bool replace(Attempt &attempt, mlir::nu::Outcome &outcome);
  void printAt(Stage stage, RaisedCandidate &raised) const;
  /// Rows that lie anywhere cannot be copied to a device.
  mlir::nu::Machine getMachine(const RaisedCandidate &raised) const {
    mlir::nu::Machine chosen = machine;
    chosen.hasDevice &= raised.rowTables.empty();
    return chosen;
  }
  mlir::Location locate(const Directive &directive) const {
    return mlir::nu::raising::getLocation(directive.marker->getDebugLoc(),
                                          nests.getContext());
  }

  PreparedFunction &function;
  NestModule &nests;
  Report &report;
  mlir::nu::Replay &replay;
  const OptimizeLoopsOptions &options;
  /// Whether the loops stay as written, to check their assumptions.
  bool checksFacts;
  bool isAutomatic;
  mlir::nu::Machine machine;
  bool changed = false;
};
} // namespace

bool FunctionOptimizer::run() {
  for (const Directive &directive : function.directed.faulty)
    report.show(DS_Error, {locate(directive), *directive.fault});
  // Unlike inner loops, these are listed last to first.
  optimizeSiblings(to_vector(reverse(function.loops)), {});
  function.bailouts.restore();
  if (checksFacts)
    insertChecks(function.loops, function.directed);
  return changed || checksFacts;
}

/// Whether `nest` is the standard library's, with nothing of the user's
/// inlined. Such loops fill and copy, and are best inlined into their callers.
static bool isLibraryCode(const Loop &nest) {
  DebugLoc start = nest.getStartLoc();
  return start && isInStandardLibrary(*start) && !start.getInlinedAt() &&
         all_of(nest.blocks(), [](const BasicBlock *block) {
           return all_of(*block, [](const Instruction &inst) {
             return !inst.getDebugLoc() ||
                    isInStandardLibrary(*inst.getDebugLoc());
           });
         });
}

/// `said` holds the reasons that were given for the loops around these.
void FunctionOptimizer::optimizeSiblings(ArrayRef<Loop *> siblings,
                                         const StringSet<> &said) {
  while (!siblings.empty()) {
    Loop &first = *siblings.front();
    ArrayRef<Loop *> run = siblings.take_front();
    if (function.directed.isDirected(first)) {
      applyDirectives(run = findFusedRun(siblings));
    } else if (isStridedCopy(first, function.loops)) {
      // Its twin is the candidate.
    } else if (const auto *given = replay.find(getPlace(first))) {
      run = replayRun(siblings, *given);
    } else if (givesContext(first)) {
      applyDirectives(run);
    } else if (!isAutomatic || enclosesRequests(first) ||
               isLibraryCode(first)) {
      optimizeSiblings(first.getSubLoops(), said);
    } else {
      run = findRaisableRun(function, siblings, nests.getContext(),
                            [&](Loop &nest) { return enclosesRequests(nest); });
      SmallVector<Remark> reasons;
      if (run.size() == 1 || !optimize(run, reasons))
        for (Loop *nest : run)
          optimizeAlone(*nest, said);
    }
    siblings = siblings.drop_front(run.size());
  }
}

/// Whether `nest` holds a loop that stands alone, or that the schedule file
/// names.
bool FunctionOptimizer::enclosesRequests(Loop &nest) {
  return function.directed.enclosesLoneLoop(nest) ||
         any_of(nest.getLoopsInPreorder(),
                [&](Loop *loop) { return replay.find(getPlace(*loop)); });
}

/// Gives the nests at the front of `siblings` their schedule, and returns them.
ArrayRef<Loop *>
FunctionOptimizer::replayRun(ArrayRef<Loop *> siblings,
                             const mlir::nu::NestSchedule &given) {
  ArrayRef<Loop *> run = siblings.take_front(given.nests);
  auto refuse = [&](const Obstacle &obstacle) {
    Remark reason = explain(obstacle, *run.front(), nests.getContext());
    report.show(DS_Error, {given.locs[0],
                           "cannot schedule the nest at " + given.getPlace(),
                           {reason}});
    return run;
  };
  if (std::optional<StringRef> reason = findObstacle(function.original))
    return refuse({{}, reason->str()});
  for (size_t next = 1; next < given.nests; ++next)
    if (next == run.size() || !run[next - 1]->getUniqueExitBlock() ||
        !areAdjacent(*run[next - 1], *run[next], function))
      return refuse({{},
                     formatv("only {0} of the {1} nests are adjacent", next,
                             given.nests)});
  Attempt attempt(function, run, nests.getContext());
  if (auto *obstacle = std::get_if<Obstacle>(&attempt.result))
    return refuse(*obstacle);
  std::optional<mlir::nu::Outcome> outcome = schedule(attempt);
  if (outcome && outcome->error)
    report.show(DS_Error, *outcome->error);
  else if (outcome && !outcome->fallback)
    append_range(report.remarks, outcome->remarks);
  else if (std::optional<StringRef> reason = findObserver(function.original))
    report.show(DS_Warning, {getPlace(*run.front()).loc,
                             ("this loop runs as written: " + *reason).str()});
  else if (!outcome || !replace(attempt, *outcome))
    return refuse({{}, "Nu failed to transform it"});
  return run;
}

/// The first of `siblings`, and those that `fuse` may merge with it. If too few
/// are adjacent, the directive itself says so.
ArrayRef<Loop *> FunctionOptimizer::findFusedRun(ArrayRef<Loop *> siblings) {
  size_t length = 1, wanted = function.directed.countFused(*siblings.front());
  while (length < std::min(siblings.size(), wanted) &&
         siblings[length - 1]->getUniqueExitBlock() &&
         areAdjacent(*siblings[length - 1], *siblings[length], function))
    wanted += function.directed.countFused(*siblings[length++]) - 1;
  return siblings.take_front(length);
}

void FunctionOptimizer::optimizeAlone(Loop &nest, StringSet<> said) {
  SmallVector<Remark> reasons;
  if (optimize(&nest, reasons))
    return;
  for (Remark &reason : reasons)
    if (said.insert(reason.text).second)
      report.remarks.push_back(reason);
  optimizeSiblings(nest.getSubLoops(), said);
}

/// Replaces `run` and reports how, or else adds to `reasons`.
bool FunctionOptimizer::optimize(ArrayRef<Loop *> run,
                                 SmallVectorImpl<Remark> &reasons) {
  Attempt attempt(function, run, nests.getContext());
  if (auto *obstacle = std::get_if<Obstacle>(&attempt.result)) {
    reasons.push_back(explain(*obstacle, *run.front(), nests.getContext()));
    return false;
  }
  auto outcome = schedule(attempt);
  if (outcome && !outcome->fallback)
    append_range(reasons, outcome->remarks);
  return outcome && outcome->fallback && replace(attempt, *outcome);
}

/// What the directives in `run` would come to, without its scheduled code.
/// Nothing if it cannot be raised.
std::optional<mlir::nu::Outcome>
FunctionOptimizer::rehearse(ArrayRef<Loop *> run) {
  Attempt attempt(function, run, nests.getContext());
  auto *raised = std::get_if<RaisedCandidate>(&attempt.result);
  if (!raised || !raised->isDirected || failed(mlir::verify(*raised->function)))
    return std::nullopt;
  return mlir::nu::Outcome{
      .error =
          mlir::nu::optimizeRegion(raised->region, {getMachine(*raised), false})
              .error};
}

/// Whether the bounds of outer loops could lift a refusal.
static bool dependsOnBounds(const std::optional<mlir::nu::Outcome> &outcome) {
  return outcome && outcome->error &&
         any_of(outcome->error->notes, [](const Remark &note) {
           StringRef text = note.text;
           return text.contains(" afterwards") ||
                  text.contains("no constant bound");
         });
}

/// Whether a directed loop in `nest` is refused when raised alone.
bool FunctionOptimizer::holdsRefusal(Loop &nest) {
  for (ArrayRef<Loop *> rest = nest.getSubLoops(); !rest.empty();) {
    ArrayRef<Loop *> run = findFusedRun(rest);
    bool isDirected = function.directed.isDirected(*run.front());
    if (isDirected
            ? rehearse(run).value_or(mlir::nu::Outcome()).error.has_value()
            : holdsRefusal(*run.front()))
      return true;
    rest = rest.drop_front(run.size());
  }
  return false;
}

/// Whether the directives in `nest` are to be applied to all of it. Alone, an
/// inner loop knows no bounds for the indices around it, and so may be refused
/// for iterations that do not exist.
bool FunctionOptimizer::givesContext(Loop &nest) {
  auto wouldBeLost = [&](Loop *loop) {
    return replay.find(getPlace(*loop)) ||
           (loop != &nest &&
            any_of(function.directed.getFacts(*loop), [](const auto &stated) {
              return isAboutArrays(*stated.fact);
            }));
  };
  if (!function.directed.enclosesLoneLoop(nest) ||
      findObstacle(function.original) ||
      any_of(nest.getLoopsInPreorder(), wouldBeLost) || !holdsRefusal(nest))
    return false;
  std::optional<mlir::nu::Outcome> whole = rehearse(&nest);
  return (whole && !whole->error) || dependsOnBounds(whole);
}

/// Replaces `run`, whose first loop is directed or holds a directed one, or
/// else tells the user.
void FunctionOptimizer::applyDirectives(ArrayRef<Loop *> run) {
  Loop &first = *run.front();
  if (std::optional<StringRef> reason = findObstacle(function.original))
    return refuseDirectives(first, {{}, reason->str()});
  warnOfInnerFacts(run);
  Attempt attempt(function, run, nests.getContext());
  if (auto *obstacle = std::get_if<Obstacle>(&attempt.result))
    return hasProbes(function.original)
               ? warnAsWritten(first, "its function is instrumented, and its "
                                      "directives are not checked")
               : refuseDirectives(first, *obstacle);
  auto &raised = std::get<RaisedCandidate>(attempt.result);
  if (!raised.isDirected)
    return printAt(Stage::Raised, raised);

  if (machine.hasDevice && !raised.rowTables.empty() &&
      any_of(findDirectives(first), [](const Directive &directive) {
        return directive.name == "nuwork";
      }))
    return refuseDirectives(first, {{},
                                    "rows that are reached through pointers "
                                    "cannot be copied to a device"});
  auto outcome = schedule(attempt);
  if (outcome && outcome->error)
    return report.show(DS_Error, *outcome->error);
  if (std::optional<StringRef> reason = findObserver(function.original))
    return warnAsWritten(first, *reason);
  if (!outcome || !outcome->fallback || !replace(attempt, *outcome))
    refuseDirectives(first, {{}, "Nu failed to transform it"});
}

/// The directives of the first loop in `nest` that has any.
ArrayRef<Directive> FunctionOptimizer::findDirectives(const Loop &nest) const {
  for (const Loop *loop : nest.getLoopsInPreorder())
    if (function.directed.isDirected(*loop))
      return function.directed.getDirectives(*loop);
  return {};
}

void FunctionOptimizer::refuseDirectives(const Loop &nest,
                                         const Obstacle &obstacle) {
  bool isInner = obstacle.loop && function.directed.isDirected(*obstacle.loop);
  const Directive &directive =
      findDirectives(isInner ? *obstacle.loop : nest).back();
  report.show(DS_Error, explain(obstacle, directive, nests.getContext()));
}

/// A fact about arrays has to hold for the whole of a region.
void FunctionOptimizer::warnOfInnerFacts(ArrayRef<Loop *> run) {
  for (Loop *nest : run)
    for (Loop *loop : nest->getLoopsInPreorder())
      for (const Directive &stated : function.directed.getFacts(*loop))
        if (loop != run.front() && isAboutArrays(*stated.fact))
          report.show(DS_Warning,
                      {locate(stated),
                       formatv("'{0}' has no effect inside a directed nest; "
                               "state it on the outermost directed loop",
                               stated.names.front())});
}

void FunctionOptimizer::warnAsWritten(const Loop &nest, const Twine &reason) {
  report.show(DS_Warning, {locate(findDirectives(nest).front()),
                           ("this loop runs as written: " + reason).str()});
}

/// Nothing after a fault of Nu's own, which is printed, but must not keep C
/// without directives from compiling.
std::optional<mlir::nu::Outcome> FunctionOptimizer::schedule(Attempt &attempt) {
  auto &raised = std::get<RaisedCandidate>(attempt.result);
  ArrayRef<Loop *> run = attempt.candidate.nests;
  printAt(Stage::Raised, raised);
  if (failed(mlir::verify(*raised.function)))
    return std::nullopt;
  return replay.optimize(raised.region, getPlace(*run.front()), run.size(),
                         {getMachine(raised), isAutomatic});
}

/// Has the function call the scheduled code, unless that is faulty.
bool FunctionOptimizer::replace(Attempt &attempt, mlir::nu::Outcome &outcome) {
  auto &raised = std::get<RaisedCandidate>(attempt.result);
  raised.function->front().getTerminator()->setOperand(
      0, outcome.fallback.getDone());
  outcome.fallback.erase();
  mlir::nu::raising::lookUpRows(*raised.function, raised.rowTables);
  printAt(Stage::Scheduled, raised);
  auto findUnsized = [](mlir::nu::LocalOp local) {
    return mlir::WalkResult(
        failure(local->hasAttr(mlir::nu::raising::unsizedAttrName)));
  };
  if (failed(mlir::verify(*raised.function)) ||
      raised.function->walk(findUnsized).wasInterrupted())
    return false;
  if (checksFacts)
    return true;
  append_range(report.remarks, outcome.remarks);

  // The code touches no memory unless the guard has found the arrays apart.
  for (mlir::BlockArgument argument : raised.function->getArguments())
    if (isa<mlir::LLVM::LLVMPointerType>(argument.getType()))
      raised.function->setArgAttr(argument.getArgNumber(),
                                  mlir::LLVM::LLVMDialect::getNoAliasAttrName(),
                                  mlir::UnitAttr::get(argument.getContext()));
  Function &callee =
      insertDispatch(attempt.candidate, *attempt.preamble, raised);
  nests.add(std::move(raised.function), callee, function.original,
            machine.vectorBytes);
  return changed = true;
}

void FunctionOptimizer::printAt(Stage stage, RaisedCandidate &raised) const {
  if (stage != options.print)
    return;
  raised.function->setName(function.original.getName());
  raised.function->print(errs(),
                         mlir::OpPrintingFlags().printNameLocAsPrefix());
  errs() << '\n';
}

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
  SmallPtrSet<Function *, 8> marked = prepareMarkers(module);
  bool hasFiles = !options.schedule.empty() || !options.writeSchedule.empty();
  SmallVector<Function *> functions;
  for (Function &function : module)
    if (marked.contains(&function) ||
        ((options.isAutomatic || hasFiles) && hasLoops(function)))
      functions.push_back(&function);
  if (functions.empty() && !hasFiles)
    return PreservedAnalyses::all();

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
  mlir::nu::Replay replay(module.getSourceFileName(), &nests.getContext());
  if (!options.schedule.empty())
    check(replay.read(options.schedule));
  SmallVector<std::unique_ptr<PreparedFunction>> improved;
  for (Function *function : functions) {
    if (std::optional<StringRef> reason = findAutomaticObstacle(*function);
        reason && !marked.contains(function) &&
        !replay.mentions(function->getName())) {
      for (Loop *nest : analyses.getResult<LoopAnalysis>(*function))
        report.remarks.push_back(
            explain({{}, reason->str()}, *nest, nests.getContext()));
      continue;
    }
    auto prepared = std::make_unique<PreparedFunction>(
        *function, analyses,
        /*dropsProbes=*/hasProbes(*function) && !options.checksAssumptions,
        marked.contains(function) ? Reshaping::None
        : options.hasDevice       ? Reshaping::ForDevice
                                  : Reshaping::ForHost);
    if (FunctionOptimizer(*prepared, nests, report, replay, options).run())
      improved.push_back(std::move(prepared));
  }
  // Only now, since later functions may have had to inline the originals.
  for (std::unique_ptr<PreparedFunction> &prepared : improved)
    prepared->replaceOriginal();
  bool needsRuntime = !improved.empty();
  improved.clear();
  eraseMarkers(module);
  nests.linkInto(module);
  eraseUnusedComplexParts(module);
  if (needsRuntime) {
    mlir::nu::linkRuntime(module);
    hideRuntimeRemarks(module.getContext());
  }
  if (!report.hasErrors)
    check(replay.checkAllUsed());
  if (!report.hasErrors && !options.writeSchedule.empty())
    check(replay.write(options.writeSchedule));

  if (options.report)
    printReport(report.remarks, module.getSourceFileName(), errs());
  // flang would take no notice of an error, and write the object.
  if (report.hasErrors && isFortran(module) && !options.showMessage) {
    sys::RunInterruptHandlers();
    sys::Process::Exit(1);
  }
  return PreservedAnalyses::none();
}

} // namespace llvm::nu
