//===- Invariants.cpp - Hoists what all iterations share ------------------===//

#include "Clean.h"

#include "../Effects.h"
#include "Piece.h"

#include "llvm/Analysis/LoopIterator.h"
#include "llvm/Analysis/ValueTracking.h"

namespace llvm::nu::lanes {

/// What to hoist for `load`, if anything. A bound or a pointer that other
/// arrays might overwrite leaves an unused load behind, which the guard keeps
/// clear.
static Instruction *prepareLoad(LoadInst &load, Loop &loop,
                                Analyses &analyses) {
  auto getBase = [&](Value *pointer) {
    return analyses.evolution.getPointerBase(
        analyses.evolution.getSCEV(pointer));
  };
  Value *pointer = load.getPointerOperand();
  if (isa<AllocaInst>(getUnderlyingObject(pointer)))
    return nullptr;
  SmallVector<Instruction *> clobbers =
      findClobbers(load, loop.getBlocks(), analyses.aliases);
  if (clobbers.empty())
    return &load;
  auto isOfOtherArray = [&](Instruction *clobber) {
    return isa<StoreInst>(clobber) &&
           !getLoadStoreType(clobber)->isPointerTy() &&
           getBase(getLoadStorePointerOperand(clobber)) != getBase(pointer);
  };
  if (!load.getType()->isIntOrPtrTy() || !all_of(clobbers, isOfOtherArray))
    return nullptr;
  Instruction *copy = load.clone();
  copy->insertBefore(load.getIterator());
  load.replaceAllUsesWith(copy);
  return copy;
}

void hoistInvariants(Loop &loop, Analyses &analyses) {
  Instruction *end = loop.getLoopPreheader()->getTerminator();
  LoopBlocksRPO order(&loop);
  order.perform(&analyses.loops);
  bool mayHaveLeft = false, mayHaveStored = false;
  // Values that even the first iteration might not see, until the guard has
  // run.
  DenseSet<Value *> unsure;
  for (BasicBlock *block : order) {
    bool isAlwaysRun =
        analyses.dominators.dominates(block, loop.getLoopLatch());
    for (Instruction &inst : make_early_inc_range(*block)) {
      mayHaveLeft |= Piece::isExit(inst);
      mayHaveStored |= isa<StoreInst>(inst);
      auto *load = dyn_cast<LoadInst>(&inst);
      if (inst.isTerminator() || isa<PHINode>(inst) ||
          inst.mayHaveSideEffects() || (!load && inst.mayReadFromMemory()) ||
          !loop.hasLoopInvariantOperands(&inst))
        continue;
      bool isUnsure = any_of(inst.operand_values(), [&](Value *operand) {
        return unsure.contains(operand);
      });
      bool isCertain = isAlwaysRun && !mayHaveLeft && !isUnsure;
      if (!isCertain && !isSafeToSpeculativelyExecute(&inst))
        continue;
      Instruction *hoisted = load ? prepareLoad(*load, loop, analyses) : &inst;
      if (!hoisted)
        continue;
      if (isUnsure || (hoisted != &inst && mayHaveStored))
        unsure.insert(hoisted);
      if (!isCertain)
        hoisted->dropUBImplyingAttrsAndMetadata({LLVMContext::MD_tbaa});
      hoisted->moveBefore(end->getIterator());
    }
  }
}

} // namespace llvm::nu::lanes
