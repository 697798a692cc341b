//===- UnswapPointers.cpp - Time loops that exchange their arrays ---------===//

#include "Reshape.h"

#include "Effects.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

#include <numeric>

namespace llvm::nu {

constexpr unsigned maxPeriod = 3;
constexpr size_t maxInstructions = 1500;

namespace {

class SwappingLoop {
public:
  explicit SwappingLoop(Loop &loop)
      : loop(loop), header(loop.getHeader()), latch(loop.getLoopLatch()),
        preheader(loop.getLoopPreheader()) {}

  /// Whether the loop swaps pointers, and its body can be copied.
  bool analyze();
  void unswap();

private:
  PHINode *getNext(PHINode *pointer) const;
  Value *getArray(PHINode *pointer, unsigned phase) const;
  BasicBlock *copyBody(unsigned phase, BasicBlock *join);

  Loop &loop;
  BasicBlock *header;
  BasicBlock *latch;
  BasicBlock *preheader;
  SmallVector<BasicBlock *> body;
  SmallVector<PHINode *> pointers;
  unsigned period = 1;
};

} // namespace

/// The variable whose value `pointer` has in the next iteration, if any.
PHINode *SwappingLoop::getNext(PHINode *pointer) const {
  bool entersFirst = pointer->getIncomingBlock(0) == preheader;
  auto *next = dyn_cast<PHINode>(pointer->getIncomingValue(entersFirst));
  return next && next->getParent() == header ? next : nullptr;
}

Value *SwappingLoop::getArray(PHINode *pointer, unsigned phase) const {
  return phase == 0 ? pointer->getIncomingValueForBlock(preheader)
                    : getArray(getNext(pointer), phase - 1);
}

bool SwappingLoop::analyze() {
  if (loop.isInnermost() || !loop.isLoopSimplifyForm() ||
      loop.getExitingBlock() != header ||
      !isa<BranchInst>(header->getTerminator()) ||
      !isa<BranchInst>(latch->getTerminator()))
    return false;
  for (PHINode &pointer : header->phis()) {
    if (!pointer.getType()->isPointerTy() || !getNext(&pointer))
      continue;
    unsigned length = 1;
    for (PHINode *at = getNext(&pointer); at != &pointer; at = getNext(at))
      if (!at || ++length > maxPeriod)
        return false;
    period = std::lcm(period, length);
    pointers.push_back(&pointer);
  }
  auto isUsedInHeader = [&](PHINode *pointer) {
    return any_of(pointer->users(), [&](User *user) {
      return cast<Instruction>(user)->getParent() == header &&
             !is_contained(pointers, user);
    });
  };
  size_t size = 0;
  for (BasicBlock *block : loop.blocks()) {
    if (any_of(*block, isOpaqueCall) || block->hasAddressTaken())
      return false;
    if (block != header)
      body.push_back(block);
    size += block->size();
  }
  return period > 1 && period <= maxPeriod && size <= maxInstructions &&
         none_of(pointers, isUsedInHeader);
}

/// Copies the body, with each pointer fixed, and returns its first block. The
/// phis of `join` receive what it passes to the next iteration.
BasicBlock *SwappingLoop::copyBody(unsigned phase, BasicBlock *join) {
  ValueToValueMapTy mapping;
  for (PHINode *pointer : pointers)
    mapping[pointer] = getArray(pointer, phase);
  SmallVector<BasicBlock *> copies;
  for (BasicBlock *block : body) {
    copies.push_back(CloneBasicBlock(block, mapping, "", header->getParent()));
    copies.back()->moveBefore(join);
    mapping[block] = copies.back();
  }
  remapInstructionsInBlocks(copies, mapping);
  for (PHINode &passed : join->phis()) {
    Value *value = passed.getIncomingValue(0);
    Value *copy = mapping.lookup(value);
    passed.addIncoming(copy ? copy : value, cast<BasicBlock>(mapping[latch]));
  }
  return cast<BasicBlock>(mapping[body.front()]);
}

void SwappingLoop::unswap() {
  auto *test = cast<BranchInst>(header->getTerminator());
  BasicBlock *first = test->getSuccessor(!loop.contains(test->getSuccessor(0)));
  BasicBlock *exit = loop.getExitBlock();
  FoldSingleEntryPHINodes(first);
  FoldSingleEntryPHINodes(exit);
  std::swap(*find(body, first), body.front());

  // The steps of the indices are not copied, so that the loop stays counted.
  BasicBlock *join = latch->splitBasicBlock(latch->getTerminator());
  IRBuilder<> builder(join->getTerminator());
  for (PHINode &variable : header->phis()) {
    Use &next = variable.getOperandUse(variable.getBasicBlockIndex(join));
    auto *step = dyn_cast<BinaryOperator>(next);
    if (step && step->getOperand(0) == &variable &&
        isa<ConstantInt>(step->getOperand(1)) && !step->isIntDivRem()) {
      next = builder.Insert(step->clone());
    } else if (!is_contained(pointers, &variable)) {
      PHINode *passed = PHINode::Create(next->getType(), 0, "", join->begin());
      passed->addIncoming(next, latch);
      next = passed;
    }
  }
  PHINode *count =
      PHINode::Create(builder.getInt64Ty(), 2, "step", header->begin());
  count->addIncoming(builder.getInt64(0), preheader);
  count->addIncoming(builder.CreateNSWAdd(count, builder.getInt64(1)), join);
  auto isPhase = [&](unsigned phase) {
    return builder.CreateICmpEQ(
        builder.CreateSRem(count, builder.getInt64(period)),
        builder.getInt64(phase));
  };

  // The original body is left unreachable.
  BasicBlock *choice = copyBody(period - 1, join);
  for (unsigned phase = period - 1; phase-- > 0;) {
    BasicBlock *copy = copyBody(phase, join);
    builder.SetInsertPoint(BasicBlock::Create(header->getContext(), "",
                                              header->getParent(), first));
    builder.CreateCondBr(isPhase(phase), copy, choice);
    choice = builder.GetInsertBlock();
  }
  test->replaceSuccessorWith(first, choice);

  builder.SetInsertPoint(exit, exit->getFirstInsertionPt());
  for (PHINode *pointer : pointers) {
    Value *last = getArray(pointer, 0);
    for (unsigned phase = 1; phase < period; ++phase)
      last =
          builder.CreateSelect(isPhase(phase), getArray(pointer, phase), last);
    pointer->replaceUsesWithIf(last, [&](Use &use) {
      return !loop.contains(cast<Instruction>(use.getUser()));
    });
  }
}

bool unswapPointers(Function &function, FunctionAnalysisManager &manager) {
  bool isChanged = false;
  // Only the innermost such loops, so that none holds another's copies.
  SmallPtrSet<Loop *, 4> enclosing;
  auto preorder =
      manager.getResult<LoopAnalysis>(function).getLoopsInPreorder();
  for (Loop *loop : reverse(preorder)) {
    SwappingLoop swapping(*loop);
    if (enclosing.contains(loop) || !swapping.analyze())
      continue;
    swapping.unswap();
    isChanged = true;
    for (Loop *outer = loop; outer; outer = outer->getParentLoop())
      enclosing.insert(outer);
  }
  if (isChanged)
    removeUnreachableBlocks(function);
  manager.invalidate(function, PreservedAnalyses::none());
  return isChanged;
}

} // namespace llvm::nu
