//===- Adjacency.cpp - Brings the loops of a run of regions together ------===//

#include "WholeLoops.h"

#include "../Effects.h"

#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

namespace llvm::nu {

/// Moves what computes `value` to the end of the entry block, if that keeps it.
static bool hoistToEntry(Value *value, AAResults &aliases) {
  auto *inst = dyn_cast<Instruction>(value);
  if (!inst || inst->getParent()->isEntryBlock())
    return true;
  Function &function = *inst->getFunction();
  auto *load = dyn_cast<LoadInst>(inst);
  if (!isSafeToSpeculativelyExecute(inst) ||
      (load &&
       !findClobbers(*load, to_vector(make_pointer_range(function)), aliases)
            .empty()) ||
      !all_of(inst->operand_values(),
              [&](Value *operand) { return hoistToEntry(operand, aliases); }))
    return false;
  inst->moveBefore(function.getEntryBlock().getTerminator()->getIterator());
  inst->dropUBImplyingAttrsAndMetadata();
  return true;
}

bool reuseBounds(Function &whole, AAResults &aliases) {
  DominatorTree dominators(whole);
  LoopInfo loops(dominators);
  auto blocks = to_vector(make_pointer_range(whole));
  DenseMap<std::pair<Value *, Type *>, LoadInst *> firsts;
  bool isChanged = false;
  for (DomTreeNode *node : depth_first(dominators.getRootNode())) {
    for (Instruction &inst : *node->getBlock()) {
      auto *load = dyn_cast<LoadInst>(&inst);
      if (!load || !load->isSimple() || loops.getLoopFor(load->getParent()))
        continue;
      LoadInst *first =
          firsts.try_emplace({load->getPointerOperand(), load->getType()}, load)
              .first->second;
      if (dominators.dominates(first, load) &&
          findClobbers(*load, blocks, aliases).empty()) {
        load->replaceAllUsesWith(first);
        isChanged = true;
      }
    }
  }
  return isChanged;
}

bool requireWork(Function &whole, AAResults &aliases) {
  DominatorTree dominators(whole);
  LoopInfo loops(dominators);
  if (loops.getTopLevelLoops().size() < 2)
    return false;
  PostDominatorTree postDominators(whole);
  BasicBlock &entry = whole.getEntryBlock();
  IRBuilder<> builder(entry.getTerminator());
  Value *hasWork = builder.getTrue();
  for (Loop *nest : loops) {
    DomTreeNode *taken = dominators[nest->getHeader()];
    while (taken->getIDom() &&
           postDominators.dominates(nest->getHeader(),
                                    taken->getIDom()->getBlock()))
      taken = taken->getIDom();
    BasicBlock *tester =
        taken->getIDom() ? taken->getIDom()->getBlock() : nullptr;
    auto *test =
        tester ? dyn_cast<BranchInst>(tester->getTerminator()) : nullptr;
    if (!test || !test->isConditional() || loops.getLoopFor(tester) ||
        !is_contained(test->successors(), taken->getBlock()) ||
        !hoistToEntry(test->getCondition(), aliases))
      continue;
    ConstantInt *wanted =
        builder.getInt1(test->getSuccessor(0) == taken->getBlock());
    hasWork = builder.CreateAnd(
        hasWork, builder.CreateICmpEQ(
                     builder.CreateFreeze(test->getCondition()), wanted));
    test->setCondition(wanted);
  }
  if (isa<Constant>(hasWork))
    return false;
  Instruction *end = SplitBlockAndInsertIfElse(
      hasWork, entry.getTerminator()->getIterator(), /*Unreachable=*/true);
  ReplaceInstWithInst(
      end, ReturnInst::Create(whole.getContext(), builder.getFalse()));
  return true;
}

} // namespace llvm::nu
