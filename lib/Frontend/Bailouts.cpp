//===- Bailouts.cpp - Branches that end the program or throw --------------===//

#include "Bailouts.h"

#include "llvm/Transforms/Utils/BasicBlockUtils.h"

namespace llvm::nu {

bool isDoomed(const BasicBlock *block) {
  constexpr unsigned maxSteps = 8;
  for (unsigned step = 0; block && step < maxSteps; ++step) {
    if (isa<UnreachableInst>(block->getTerminator()))
      return true;
    const auto *call = dyn_cast<InvokeInst>(block->getTerminator());
    block = call ? call->getNormalDest() : block->getSingleSuccessor();
  }
  return false;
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
