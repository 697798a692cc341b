//===- FunctionOptimizer.cpp - Chooses the candidates of a function -------===//
//
// Tries the largest candidates first: each run of adjacent nests, then each
// nest alone, then the loops inside it. So a loop is raised at most twice for
// itself and for each loop around it. A directed loop is a candidate as it
// stands, and the loops around it are none.
//
//===----------------------------------------------------------------------===//

#include "FunctionOptimizer.h"

#include "Attempt.h"
#include "Dispatch.h"
#include "Effects.h"
#include "Facts.h"
#include "Fortran/Fortran.h"
#include "FunctionObstacles.h"
#include "Lanes/IndependentLoop.h"
#include "OpenMP/OpenMP.h"
#include "OpenMP/WholeLoops.h"
#include "Probes.h"
#include "ReuseInspection.h"
#include "RowLookups.h"
#include "Sarif.h"
#include "SourceNames.h"
#include "Summaries/MovedCalls.h"
#include "Survey.h"
#include "Timers.h"

#include "Nu/Target/Machine.h"

#include "mlir/IR/Verifier.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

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
    machine.hasThreads = !runsOnTeam(function.original);
    machine.hasDevice = options.hasDevice;
    machine.hasDeviceLibrary = options.hasDeviceLibrary;
    machine.hasRanks = options.hasRanks;
  }

  /// Returns whether the function was changed.
  bool run();
  bool runWhole();

private:
  void optimizeSiblings(ArrayRef<Loop *> siblings, const StringSet<> &said);
  ArrayRef<Loop *> findFusedRun(ArrayRef<Loop *> siblings);
  void fuseAcrossCalls(ArrayRef<Loop *> siblings);
  void optimizeAlone(Loop &nest, StringSet<> said);
  bool optimize(ArrayRef<Loop *> run, Fate &refusal);
  bool optimizeInLanes(Loop &nest, bool needsLanes, Fate &refusal);
  bool prefersLanes(const Loop &nest) const;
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
  void record(ArrayRef<Loop *> run, Fate fate);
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
  SmallVector<TimedCode> timed;
  SmallPtrSet<Loop *, 4> triedAcrossCalls;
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
  insertTimers(timed);
  return changed || checksFacts || !timed.empty();
}

/// Whether `steps` do what a team cannot do for each sweep by itself.
static bool crossesBarriers(ArrayRef<mlir::nu::Step> steps) {
  auto has = [&](mlir::nu::Primitive wanted) {
    return is_contained(
        map_range(steps, std::mem_fn(&mlir::nu::Step::primitive)), wanted);
  };
  using enum mlir::nu::Primitive;
  return has(Parallel) && has(Tile) && (has(Skew) || has(Fuse));
}

bool FunctionOptimizer::runWhole() {
  if (function.loops.getTopLevelLoops().size() != 1 ||
      function.directed.hasFacts())
    return false;
  Loop *nest = *function.loops.begin();
  BasicBlock *header = nest->getHeader();
  bool isGiven = replay.find(getPlace(*nest));
  auto hasEffects = [&](BasicBlock *block) {
    return !nest->contains(block) && any_of(*block, [](Instruction &inst) {
      return inst.mayHaveSideEffects() && !isHint(inst);
    });
  };
  if ((!isAutomatic && !isGiven) ||
      any_of(inverse_depth_first(header), hasEffects))
    return false;
  Attempt attempt(function, nest, nests.getContext());
  auto *raised = std::get_if<RaisedCandidate>(&attempt.result);
  auto outcome =
      raised && !raised->isDirected ? schedule(attempt) : std::nullopt;
  if (outcome && outcome->error)
    report.show(DS_Error, *outcome->error);
  if (!outcome || !outcome->fallback)
    return false;
  if (!isGiven && !crossesBarriers(outcome->steps)) {
    replay.retract(getPlace(*nest));
    return false;
  }
  if (!replace(attempt, *outcome))
    return false;
  function.bailouts.restore();
  ReplaceInstWithInst(
      nest->getLoopPreheader()->getTerminator(),
      ReturnInst::Create(header->getContext(),
                         ConstantInt::getFalse(header->getContext())));
  insertTimers(timed);
  EliminateUnreachableBlocks(function.copy);
  return true;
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

/// Adds a version in which the calls between the first nests come after them,
/// if that lets nests be fused. The loops as they stand are still to be
/// optimised.
void FunctionOptimizer::fuseAcrossCalls(ArrayRef<Loop *> siblings) {
  if (!function.summaries || triedAcrossCalls.contains(siblings.front()) ||
      machine.hasDevice || !options.schedule.empty() ||
      !options.writeSchedule.empty())
    return;
  ArrayRef<Loop *> run = findRunAcrossCalls(
      function, siblings, *function.summaries, [&](Loop &nest) {
        return !enclosesRequests(nest) &&
               canRaiseInRun(function, nest, nests.getContext());
      });
  if (run.empty())
    return;
  triedAcrossCalls.insert_range(run);
  Attempt attempt(function, run, nests.getContext(), function.summaries);
  if (std::holds_alternative<Obstacle>(attempt.result))
    return;
  std::optional<mlir::nu::Outcome> outcome = schedule(attempt);
  if (!outcome || !outcome->fallback ||
      !is_contained(
          map_range(outcome->steps, std::mem_fn(&mlir::nu::Step::primitive)),
          mlir::nu::Primitive::Fuse))
    return;
  outcome->remarks = {
      {getPlace(*run.front()).loc, describeMove(attempt.candidate)}};
  replace(attempt, *outcome);
}

void FunctionOptimizer::optimizeAlone(Loop &nest, StringSet<> said) {
  Fate refusal;
  bool isFirst = prefersLanes(nest);
  if ((!isFirst && optimize(&nest, refusal)) ||
      optimizeInLanes(nest, /*needsLanes=*/false, refusal))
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
  if (outcome->isScalar && !options.exporter &&
      any_of(run,
             [&](Loop *nest) {
               return survey(*nest, function.loops).size >= minBodyForLanes;
             }) &&
      (run.size() > 1 ||
       optimizeInLanes(*run.front(), /*needsLanes=*/true, refusal))) {
    replay.retract(getPlace(*run.front()));
    return run.size() == 1;
  }
  return replace(attempt, *outcome);
}

/// Keeps the reason in `refusal`, if it has one.
bool FunctionOptimizer::optimizeInLanes(Loop &nest, bool needsLanes,
                                        Fate &refusal) {
  // A piece is LLVM IR, of which no source can be written.
  if (options.exporter)
    return false;
  auto announce = [&](const LaneChoice &choice) {
    record(&nest, {.isOptimized = true,
                   .remarks = {{getPlace(nest).loc,
                                "optimised: " + choice.description}}});
    if (choice.leavesInnerLoops)
      optimizeSiblings(nest.getSubLoops(), {});
    changed = true;
  };
  std::optional<Obstacle> obstacle =
      optimizeIndependentLoop(function, nest, machine, needsLanes, announce);
  if (obstacle && refusal.remarks.empty())
    refusal = {.remarks = {explain(*obstacle, nest, nests.getContext())},
               .advice = obstacle->advice};
  return !obstacle;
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
         any_of(outcome->error->notes, std::mem_fn(&Remark::dependsOnBounds));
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
        return directive.name == "nuwork" ||
               !mlir::nu::isBuiltInDirective(directive.name);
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
  // Their guard needs the operating system.
  if (options.exporter && !raised.rowTables.empty()) {
    Remark reason{raised.region.getLoc(),
                  "source cannot check rows that are reached through pointers"};
    return mlir::nu::Outcome{
        .remarks = {{reason.loc, "left as written: " + reason.text}},
        .error = raised.isDirected ? mlir::nu::Refusal(reason) : std::nullopt};
  }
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
