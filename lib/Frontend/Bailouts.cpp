//===- Bailouts.cpp - Branches that end the program or throw --------------===//

#include "Bailouts.h"

#include "llvm/Transforms/Utils/BasicBlockUtils.h"

namespace llvm::nu {

/// `known` is false for the blocks on the way here, so a loop is not doomed.
static bool isDoomed(const BasicBlock *block,
                     DenseMap<const BasicBlock *, bool> &known) {
  constexpr unsigned maxBlocks = 48;
  if (auto [entry, isNew] = known.try_emplace(block, false); !isNew)
    return entry->second;
  if (known.size() > maxBlocks || isa<ReturnInst>(block->getTerminator()))
    return false;
  bool ends = all_of(successors(block), [&](const BasicBlock *next) {
    return next->isEHPad() || isDoomed(next, known);
  });
  return known[block] = ends;
}

bool isDoomed(const BasicBlock *block) {
  DenseMap<const BasicBlock *, bool> known;
  return isDoomed(block, known);
}

void Bailouts::cut(const LoopInfo &loops) {
  for (Loop *nest : loops) {
    for (BasicBlock *block : nest->blocks()) {
      auto *branch = dyn_cast<BranchInst>(block->getTerminator());
      Loop *loop = loops.getLoopFor(block);
      // The program may well end right after the loop's own test.
      if (!branch || !branch->isConditional() || block == loop->getHeader() ||
          (loop->isLoopLatch(block) && !loop->isLoopExiting(loop->getHeader())))
        continue;
      bool goesOnIf = loop->contains(branch->getSuccessor(0));
      BasicBlock *target = branch->getSuccessor(goesOnIf);
      if (loops.getLoopFor(target) || !isDoomed(target))
        continue;
      edges[block] = {branch->getCondition(), goesOnIf, target,
                      branch->getMetadata(LLVMContext::MD_prof)};
      BranchInst *plain = BranchInst::Create(branch->getSuccessor(!goesOnIf));
      plain->copyMetadata(*branch, {LLVMContext::MD_loop});
      ReplaceInstWithInst(branch, plain);
    }
  }
}

void Bailouts::restore() {
  for (auto &[block, edge] : edges) {
    Instruction *plain = block->getTerminator();
    BasicBlock *next = plain->getSuccessor(0);
    BranchInst *branch =
        edge.goesOnIf ? BranchInst::Create(next, edge.target, edge.condition)
                      : BranchInst::Create(edge.target, next, edge.condition);
    branch->copyMetadata(*plain, {LLVMContext::MD_loop});
    branch->setMetadata(LLVMContext::MD_prof, edge.weights);
    ReplaceInstWithInst(plain, branch);
  }
  edges.clear();
}

} // namespace llvm::nu
