//===- FunctionOptimizer.cpp - Chooses the candidates of a function -------===//
//
// Tries the largest candidates first: each run of adjacent nests, then each
// nest alone, then the loops inside it. So a loop is raised at most twice for
// itself and for each loop around it. A directed loop is a candidate as it
// stands, and the loops around it are none.
//
//===----------------------------------------------------------------------===//

#include "FunctionOptimizerImpl.h"

#include "Dispatch.h"
#include "Effects.h"
#include "Facts.h"
#include "Fortran/Fortran.h"
#include "OpenMP/WholeLoops.h"
#include "Probes.h"
#include "ReuseInspection.h"
#include "RowLookups.h"
#include "Sarif.h"
#include "SourceNames.h"
#include "Summaries/MovedCalls.h"
#include "Survey.h"

#include "mlir/IR/Verifier.h"
#include "llvm/Support/TimeProfiler.h"

namespace llvm::nu {

bool FunctionOptimizer::run() {
  for (const Directive &directive : function.directed.faulty)
    report.show(DS_Error, {locate(directive), *directive.fault});
  // Unlike inner loops, these are listed last to first.
  optimizeSiblings(to_vector(reverse(function.loops)), {});
  function.bailouts.restore();
  if (checksFacts)
    insertChecks(function.loops, function.directed);
  insertTimers(timed);
  return changed || checksFacts || !timed.empty();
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

/// Whether lanes are tried before the model. On a team they have the user's
/// word for subscripts, and the model could add only a better order.
bool FunctionOptimizer::prefersLanes(const Loop &nest) const {
  if (isTooDeep(nest))
    return false;
  if (areLanesForced())
    return true;
  Survey found = survey(nest, function.loops);
  return !machine.hasDevice && !options.exporter && !found.wantsReordering &&
         (!machine.hasThreads || found.hasLongRecords);
}

/// `said` holds the reasons that were given for the loops around these.
void FunctionOptimizer::optimizeSiblings(ArrayRef<Loop *> siblings,
                                         const StringSet<> &said) {
  while (!siblings.empty()) {
    Loop &first = *siblings.front();
    ArrayRef<Loop *> run = siblings.take_front();
    if (function.directed.isDirected(first)) {
      applyDirectives(run = findFusedRun(siblings));
    } else if (isStridedCopy(first, function.loops) ||
               isBehindWholeLoop(first)) {
      // Its twin is the candidate.
    } else if (const auto *given = replay.find(getPlace(first))) {
      run = replayRun(siblings, *given);
    } else if (givesContext(first)) {
      applyDirectives(run);
    } else if (!isAutomatic || enclosesRequests(first) ||
               isLibraryCode(first) || isSmallChunk(first)) {
      optimizeSiblings(first.getSubLoops(), said);
    } else if (isTiny(first, function)) {
      // What stood in the way of the loop around it has been said.
    } else if (prefersLanes(first)) {
      optimizeAlone(first, said);
    } else {
      fuseAcrossCalls(siblings);
      run = findRaisableRun(
          function, siblings, nests.getContext(), [&](Loop &nest) {
            return enclosesRequests(nest) || prefersLanes(nest);
          });
      Fate refusal;
      if (run.size() == 1 || !optimize(run, refusal))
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
  if (given.isSideBySide && !findObserver(function.original)) {
    std::optional<Obstacle> obstacle =
        optimizeInLanes(*run.front(), LaneRequest::Given);
    return obstacle ? refuse(*obstacle) : run;
  }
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
    record(run, {.remarks = outcome->remarks, .picture = attempt.picture});
  else if (std::optional<StringRef> reason = findObserver(function.original))
    report.show(DS_Warning, {getPlace(*run.front()).loc,
                             ("this loop runs as written: " + *reason).str()});
  else if (!outcome || !replace(attempt, *outcome))
    return refuse({{}, "Nu failed to transform it"});
  return run;
}

/// The nests at the front of `siblings` that only calls keep apart, if any.
ArrayRef<Loop *> FunctionOptimizer::findCallsToMove(ArrayRef<Loop *> siblings) {
  if (!function.summaries || machine.hasDevice || !options.schedule.empty() ||
      !options.writeSchedule.empty())
    return {};
  return findRunAcrossCalls(
      function, siblings, *function.summaries, [&](Loop &nest) {
        return !enclosesRequests(nest) &&
               canRaiseInRun(function, nest, nests.getContext());
      });
}

/// Adds a version in which the calls between the first nests come after them,
/// if that lets nests be fused. The loops as they stand are still to be
/// optimised.
void FunctionOptimizer::fuseAcrossCalls(ArrayRef<Loop *> siblings) {
  if (triedAcrossCalls.contains(siblings.front()))
    return;
  ArrayRef<Loop *> run = findCallsToMove(siblings);
  if (run.empty())
    return;
  triedAcrossCalls.insert_range(run);
  Attempt attempt(function, run, nests.getContext(), function.summaries);
  if (std::holds_alternative<Obstacle>(attempt.result))
    return;
  std::optional<mlir::nu::Outcome> outcome = schedule(attempt);
  if (!outcome || !outcome->fallback ||
      !hasStep(outcome->steps, mlir::nu::Primitive::Fuse))
    return;
  outcome->remarks = {
      {getPlace(*run.front()).loc, describeMove(attempt.candidate)}};
  replace(attempt, *outcome);
}

void FunctionOptimizer::optimizeAlone(Loop &nest, StringSet<> said) {
  Fate refusal;
  bool isFirst = prefersLanes(nest);
  if ((!isFirst && optimize(&nest, refusal)) ||
      (!isTooDeep(nest) && tryLanes(nest, LaneRequest::AnyGain, refusal)))
    return;
  erase_if(refusal.remarks, [&](const Remark &reason) {
    return !said.insert(reason.text).second;
  });
  if (!refusal.remarks.empty())
    record(&nest, refusal);
  optimizeSiblings(nest.getSubLoops(), said);
}

/// Replaces `run` and reports how, or else fills `refusal`.
bool FunctionOptimizer::optimize(ArrayRef<Loop *> run, Fate &refusal) {
  Attempt attempt(function, run, nests.getContext());
  if (auto *obstacle = std::get_if<Obstacle>(&attempt.result)) {
    refusal.remarks = {explain(*obstacle, *run.front(), nests.getContext())};
    refusal.advice = obstacle->advice;
    return false;
  }
  auto outcome = schedule(attempt);
  if (outcome && !outcome->fallback)
    refusal = {
        .remarks = outcome->remarks,
        .advice =
            "ask for what you expect with a directive, such as 'parallel': its "
            "error names the iterations in the way, and what would help",
        .picture = attempt.picture};
  if (!outcome || !outcome->fallback)
    return false;
  // LLVM finds the vectors of a short body by itself.
  constexpr size_t minBodyForLanes = 60;
  if (outcome->isScalar && !options.exporter && any_of(run, [&](Loop *nest) {
        return survey(*nest, function.loops).size >= minBodyForLanes;
      })) {
    mlir::nu::NestSchedule modelled = replay.retract(getPlace(*run.front()));
    if (run.size() > 1)
      return false;
    if (tryLanes(*run.front(), LaneRequest::GainInLanes, refusal))
      return true;
    replay.restore(std::move(modelled));
  }
  return replace(attempt, *outcome);
}

/// Keeps the reason in `refusal`, if it has one.
bool FunctionOptimizer::tryLanes(Loop &nest, LaneRequest request,
                                 Fate &refusal) {
  std::optional<Obstacle> obstacle = optimizeInLanes(nest, request);
  if (obstacle && refusal.remarks.empty())
    refusal = {.remarks = {explain(*obstacle, nest, nests.getContext())},
               .advice = obstacle->advice};
  return !obstacle;
}

std::optional<Obstacle>
FunctionOptimizer::optimizeInLanes(Loop &nest, LaneRequest request) {
  // A piece is LLVM IR.
  if (options.exporter)
    return Obstacle{{}, "iterations side by side cannot be written as source"};
  TimeTraceScope timer(
      "NuLanes", [&] { return findSpan(&nest, nests.getContext()).getKey(); });
  auto announce = [&](const LaneChoice &choice) {
    replay.takeSideBySide(getPlace(nest));
    mlir::Location loc = getPlace(nest).loc;
    Fate fate{.isOptimized = true,
              .remarks = {{loc, "optimised: " + choice.description}}};
    if (machine.hasDevice)
      fate.remarks.push_back(
          {loc, "not offloaded: only the host runs iterations side by side"});
    record(&nest, std::move(fate));
    if (choice.leavesInnerLoops)
      optimizeSiblings(nest.getSubLoops(), {});
    changed = true;
  };
  return optimizeIndependentLoop(function, nest, machine, request, announce);
}

/// Nothing after a fault of Nu's own, which is printed, but must not keep C
/// without directives from compiling.
std::optional<mlir::nu::Outcome> FunctionOptimizer::schedule(Attempt &attempt) {
  auto &raised = std::get<RaisedCandidate>(attempt.result);
  ArrayRef<Loop *> run = attempt.candidate.nests;
  TimeTraceScope timer(
      "NuSchedule", [&] { return findSpan(run, nests.getContext()).getKey(); });
  printAt(Stage::Raised, raised);
  if (failed(mlir::verify(*raised.function)))
    return std::nullopt;
  if (!options.sarifFolder.empty())
    attempt.picture =
        drawDependences(raised.region, function.original.getName());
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
  if (std::optional<Remark> reuse = reuseInspection(attempt.candidate, raised))
    outcome.remarks.push_back(*reuse);
  if (machine.hasDevice && !raised.rowTables.empty())
    outcome.remarks.push_back({getPlace(*attempt.candidate.nests.front()).loc,
                               ("not offloaded: " + rowsStayOnHost).str()});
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
  record(attempt.candidate.nests, {.isOptimized = true,
                                   .remarks = outcome.remarks,
                                   .picture = attempt.picture});

  Function &callee =
      insertDispatch(attempt.candidate, *attempt.preamble, raised);
  nests.add(std::move(raised.function), callee, function.original,
            machine.vectorBytes);
  return changed = true;
}

/// Must come before the loops are replaced.
void FunctionOptimizer::record(ArrayRef<Loop *> run, Fate fate) {
  fate.span = findSpan(run, nests.getContext());
  if (options.profiles && !checksFacts && !findObstacle(function.original) &&
      !hasProbes(function.original) && run.front()->isLoopSimplifyForm())
    timed.emplace_back(run, fate.span.getKey());
  report.fates.push_back(std::move(fate));
}

void FunctionOptimizer::printAt(Stage stage, RaisedCandidate &raised) const {
  if (stage != options.print)
    return;
  raised.function->setName(function.original.getName());
  raised.function->print(errs(),
                         mlir::OpPrintingFlags().printNameLocAsPrefix());
  errs() << '\n';
}

bool optimizeFunction(PreparedFunction &function, NestModule &nests,
                      Report &report, mlir::nu::Replay &replay,
                      const OptimizeLoopsOptions &options) {
  return FunctionOptimizer(function, nests, report, replay, options).run();
}

bool optimizeWhole(PreparedFunction &function, NestModule &nests,
                   Report &report, mlir::nu::Replay &replay,
                   const OptimizeLoopsOptions &options) {
  return FunctionOptimizer(function, nests, report, replay, options).runWhole();
}

} // namespace llvm::nu
