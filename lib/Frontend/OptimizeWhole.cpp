//===- OptimizeWhole.cpp - Schedules the loops of a team as one -----------===//

#include "FunctionOptimizerImpl.h"

#include "Effects.h"
#include "Summaries/MovedCalls.h"

#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

namespace llvm::nu {

/// Whether `steps` do what a team cannot do for each sweep by itself.
static bool crossesBarriers(ArrayRef<mlir::nu::Step> steps, bool isRun) {
  using enum mlir::nu::Primitive;
  auto has = std::bind_front(hasStep, steps);
  return has(Parallel) &&
         (isRun ? has(Fuse) : has(Tile) && (has(Skew) || has(Fuse)));
}

/// Whether anything can be seen of the function before it reaches `nest`.
static bool hasEffectsBefore(Loop &nest) {
  return any_of(inverse_depth_first(nest.getHeader()), [&](BasicBlock *block) {
    return !nest.contains(block) && any_of(*block, [](Instruction &inst) {
      return inst.mayHaveSideEffects() && !isHint(inst);
    });
  });
}

bool FunctionOptimizer::runWhole() {
  SmallVector<Loop *> all = to_vector(reverse(function.loops));
  if (all.empty() || function.directed.hasFacts() || hasEffectsBefore(*all[0]))
    return false;
  mlir::nu::NestPlace place = getPlace(*all[0]);
  bool isGiven = replay.find(place);
  if (!isAutomatic && !isGiven)
    return false;
  bool movesCalls = findCallsToMove(all).size() == all.size();
  if (!movesCalls &&
      findRaisableRun(function, all, nests.getContext()).size() != all.size())
    return false;
  Attempt attempt(function, all, nests.getContext(),
                  movesCalls ? function.summaries : nullptr);
  auto *raised = std::get_if<RaisedCandidate>(&attempt.result);
  auto outcome =
      raised && !raised->isDirected ? schedule(attempt) : std::nullopt;
  if (outcome && outcome->error)
    report.show(DS_Error, *outcome->error);
  if (!outcome || !outcome->fallback)
    return false;
  if (!isGiven && !crossesBarriers(outcome->steps, all.size() > 1)) {
    replay.retract(place);
    return false;
  }
  if (movesCalls)
    outcome->remarks = map_to_vector(all, [&](Loop *nest) {
      return Remark{getPlace(*nest).loc, describeMove(attempt.candidate)};
    });
  if (!replace(attempt, *outcome))
    return false;
  report.fates.back().isWhole = true;
  function.bailouts.restore();
  LLVMContext &context = function.copy.getContext();
  ReplaceInstWithInst(
      all[0]->getLoopPreheader()->getTerminator(),
      ReturnInst::Create(context, ConstantInt::getFalse(context)));
  insertTimers(timed);
  EliminateUnreachableBlocks(function.copy);
  return true;
}

} // namespace llvm::nu
