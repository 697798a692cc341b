//===- FunctionOptimizerImpl.h - What chooses the candidates --------------===//

#ifndef NU_LIB_FRONTEND_FUNCTIONOPTIMIZERIMPL_H
#define NU_LIB_FRONTEND_FUNCTIONOPTIMIZERIMPL_H

#include "Attempt.h"
#include "FunctionObstacles.h"
#include "FunctionOptimizer.h"
#include "Lanes/IndependentLoop.h"
#include "OpenMP/OpenMP.h"
#include "Timers.h"

#include "Nu/Target/Machine.h"

#include "llvm/ADT/StringSet.h"

namespace llvm::nu {

using mlir::nu::Remark;
using mlir::nu::raising::RaisedCandidate;

inline bool hasStep(ArrayRef<mlir::nu::Step> steps,
                    mlir::nu::Primitive wanted) {
  return is_contained(map_range(steps, std::mem_fn(&mlir::nu::Step::primitive)),
                      wanted);
}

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
    machine.isForSource = static_cast<bool>(options.exporter);
  }

  /// Returns whether the function was changed.
  bool run();
  bool runWhole();

private:
  void optimizeSiblings(ArrayRef<Loop *> siblings, const StringSet<> &said);
  ArrayRef<Loop *> findFusedRun(ArrayRef<Loop *> siblings);
  ArrayRef<Loop *> findCallsToMove(ArrayRef<Loop *> siblings);
  void fuseAcrossCalls(ArrayRef<Loop *> siblings);
  void optimizeAlone(Loop &nest, StringSet<> said);
  bool optimize(ArrayRef<Loop *> run, Fate &refusal);
  bool tryLanes(Loop &nest, LaneRequest request, Fate &refusal);
  std::optional<Obstacle> optimizeInLanes(Loop &nest, LaneRequest request);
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
  static constexpr StringLiteral rowsStayOnHost =
      "rows that are reached through pointers cannot be copied to a device";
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

} // namespace llvm::nu

#endif // NU_LIB_FRONTEND_FUNCTIONOPTIMIZERIMPL_H
