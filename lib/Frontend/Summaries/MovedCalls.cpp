//===- MovedCalls.cpp - Calls between nests that wait until after them ----===//

#include "MovedCalls.h"

#include "../Effects.h"
#include "../SourceNames.h"
#include "RangeLister.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

#include <set>

namespace llvm::nu {

ArrayRef<Loop *> findRunAcrossCalls(PreparedFunction &function,
                                    ArrayRef<Loop *> siblings,
                                    Summaries &summaries,
                                    function_ref<bool(Loop &)> canRaise) {
  constexpr size_t maxRun = 8;
  // How many nests are adjacent, and how many come before the first call.
  size_t length = 1, beforeCall = maxRun;
  auto isMovable = [&](CallBase &call) {
    beforeCall = std::min(beforeCall, length);
    return summaries.mayKnow(call);
  };
  while (length < std::min(siblings.size(), maxRun) &&
         siblings[length - 1]->getUniqueExitBlock() &&
         areAdjacent(*siblings[length - 1], *siblings[length], function,
                     isMovable))
    ++length;
  if (length <= beforeCall)
    return {};
  ArrayRef<Loop *> run = siblings.take_front(length).take_while(
      [&](Loop *nest) { return canRaise(*nest); });
  return run.size() > beforeCall ? run : ArrayRef<Loop *>();
}

std::optional<Obstacle> findMovedCode(Candidate &candidate) {
  PreparedFunction &function = candidate.function;
  auto isBetween = [&](const Value *value) {
    return candidate.defines(value) &&
           function.loops.getLoopFor(cast<Instruction>(value)->getParent()) ==
               candidate.nests.front()->getParentLoop();
  };
  SetVector<Instruction *> &moved = candidate.moved;
  SmallPtrSet<const Value *, 4> passed;
  for (Instruction &inst :
       make_filter_range(candidate.getInstructions(), isOpaqueCall)) {
    moved.insert(&inst);
    for (Value *argument : inst.operand_values())
      if (isa<AllocaInst>(getUnderlyingObject(argument)))
        passed.insert(getUnderlyingObject(argument));
  }
  for (Instruction &inst : candidate.getInstructions())
    if (Value *pointer = getLoadStorePointerOperand(&inst);
        pointer && isBetween(&inst) &&
        passed.contains(getUnderlyingObject(pointer)) &&
        (isa<StoreInst>(inst) || !inst.getType()->isPointerTy()))
      moved.insert(&inst);

  for (size_t next = 0; next < moved.size(); ++next) {
    Instruction &inst = *moved[next];
    if (!isBetween(&inst) || isa<PHINode>(inst) || inst.isTerminator())
      return Obstacle{inst.getDebugLoc(), "it needs the result of a call"};
    for (User *user : inst.users()) {
      if (candidate.defines(user))
        moved.insert(cast<Instruction>(user));
      // Each block under a condition is repeated by itself.
      if (cast<Instruction>(user)->getParent() != inst.getParent() &&
          !alwaysReaches(candidate.getEntry(), inst.getParent(),
                         function.loops))
        return Obstacle{inst.getDebugLoc(), "it needs the result of a call"};
    }
    // The preamble provides integers and pointers.
    for (Value *operand : inst.operand_values())
      if (isBetween(operand) && !operand->getType()->isIntOrPtrTy())
        moved.insert(cast<Instruction>(operand));
  }
  // A summary may load from what the loops would have found to be null.
  for (BasicBlock *block : candidate.getBlocks())
    if (function.bailouts.find(block))
      return Obstacle{block->getTerminator()->getDebugLoc(),
                      "it can be left early"};
  return std::nullopt;
}

namespace {
class MovedLister : public RangeLister {
public:
  MovedLister(Candidate &candidate, Preamble &preamble, Value *effects)
      : RangeLister(*candidate.summaries, preamble.builder, effects),
        preamble(preamble) {}

private:
  Value *getExact(Value *value) override {
    return preamble.getInvariant(value);
  }

  Preamble &preamble;
};
} // namespace

static auto getMovedInOrder(Candidate &candidate) {
  return make_filter_range(candidate.getInstructions(), [&](Instruction &inst) {
    return candidate.moved.contains(&inst);
  });
}

Value *listMovedEffects(Candidate &candidate, Preamble &preamble) {
  // As in runtime/Runtime.h.
  constexpr uint64_t effectsWords = 2 + 3 * 64;
  PreparedFunction &function = candidate.function;
  IRBuilder<> &builder = preamble.builder;
  Value *effects =
      IRBuilder<>(&function.copy.getEntryBlock().front())
          .CreateAlloca(ArrayType::get(builder.getInt64Ty(), effectsWords));
  builder
      .CreateCall(
          function.copy.getParent()->getOrInsertFunction(
              "__nu_start_effects", builder.getVoidTy(), builder.getPtrTy()),
          effects)
      ->setDoesNotThrow();

  MovedLister lister(candidate, preamble, effects);
  bool isMemoryAsNow = true;
  for (Instruction &inst : getMovedInOrder(candidate)) {
    Value *isReached = preamble.getIsReached(inst.getParent());
    if (!isReached ||
        !all_of(inst.operand_values(),
                [&](Value *operand) {
                  return candidate.moved.contains(
                             dyn_cast<Instruction>(operand)) ||
                         preamble.getInvariant(operand);
                }) ||
        !lister.list(inst, isMemoryAsNow ? isReached : builder.getFalse()))
      return nullptr;
    isMemoryAsNow &= !inst.mayWriteToMemory() && !isOpaqueCall(inst);
  }
  preamble.require(lister.isComplete,
                   "a call between its nests has no summary");
  return effects;
}

std::string describeMove(Candidate &candidate) {
  SetVector<std::string, SmallVector<std::string>, std::set<std::string>> calls;
  for (Instruction &inst : getMovedInOrder(candidate))
    if (isOpaqueCall(inst))
      calls.insert(StringRef(describeCall(cast<CallBase>(inst)))
                       .substr(strlen("it calls "))
                       .str());
  return formatv(
      "optimised: {0} nests are fused whenever {1} can wait until after them",
      candidate.nests.size(), join(calls, " and "));
}

DenseMap<Value *, Value *>
repeatMovedCode(Candidate &candidate, Preamble &preamble, Instruction &end) {
  DenseMap<Value *, Value *> copies;
  BasicBlock *block = nullptr;
  Instruction *place = nullptr;
  for (Instruction &inst : getMovedInOrder(candidate)) {
    if (std::exchange(block, inst.getParent()) != inst.getParent())
      place =
          alwaysReaches(candidate.getEntry(), block, candidate.function.loops)
              ? &end
              : SplitBlockAndInsertIfThen(preamble.getIsReached(block), &end,
                                          /*Unreachable=*/false, nullptr,
                                          nullptr, &candidate.function.loops);
    Instruction *copy = inst.clone();
    copy->insertBefore(place->getIterator());
    for (Use &use : copy->operands())
      use.set(copies.contains(use) ? copies[use] : preamble.getInvariant(use));
    copies[&inst] = copy;
  }
  return copies;
}

} // namespace llvm::nu
