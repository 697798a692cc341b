//===- Bailouts.cpp - Branches that end the program or throw --------------===//

#include "Bailouts.h"

#include "llvm/ADT/DepthFirstIterator.h"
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

bool alwaysReaches(const BasicBlock *from, const BasicBlock *to,
                   const LoopInfo &loops) {
  const Loop *around = loops.getLoopFor(to);
  if (around && around->getHeader() == to)
    around = around->getParentLoop();
  df_iterator_default_set<const BasicBlock *> seen;
  seen.insert(to);
  auto strays = [&](const BasicBlock *next) {
    const Loop *loop = loops.getLoopFor(next);
    return next != to && ((around && !around->contains(next)) ||
                          (loops.isLoopHeader(next) &&
                           (loop->contains(to) || loop->hasNoExitBlocks())));
  };
  return none_of(depth_first_ext(from, seen), [&](const BasicBlock *block) {
    return succ_empty(block) || any_of(successors(block), strays);
  });
}

static std::optional<Bailouts::Bailout> findBailout(BasicBlock &block,
                                                    const LoopInfo &loops) {
  auto *branch = dyn_cast<BranchInst>(block.getTerminator());
  Loop *loop = loops.getLoopFor(&block);
  // The program may well end right after the loop's own test.
  if (!branch || !branch->isConditional() || &block == loop->getHeader() ||
      (loop->isLoopLatch(&block) && !loop->isLoopExiting(loop->getHeader())))
    return std::nullopt;
  bool goesOnIf = loop->contains(branch->getSuccessor(0));
  BasicBlock *target = branch->getSuccessor(goesOnIf);
  if (loops.getLoopFor(target) || !isDoomed(target))
    return std::nullopt;
  return {{branch->getCondition(), goesOnIf, target,
           branch->getMetadata(LLVMContext::MD_prof)}};
}

/// Keeps the edges that are the only ways to a loop, as to one in a handler.
/// Without them it would have no dominators.
void Bailouts::spareWaysToLoops(const LoopInfo &loops) {
  SetVector<BasicBlock *> reached;
  reached.insert(&edges.front().first->getParent()->getEntryBlock());
  for (size_t next = 0; next < reached.size(); ++next)
    for (BasicBlock *successor : successors(reached[next]))
      if (const Bailout *edge = find(reached[next]);
          !edge || edge->target != successor)
        reached.insert(successor);
  SmallPtrSet<BasicBlock *, 16> leadToLoops;
  for (Loop *nest : loops)
    if (!reached.contains(nest->getHeader()))
      leadToLoops.insert_range(inverse_depth_first(nest->getHeader()));
  edges.remove_if(
      [&](auto &edge) { return leadToLoops.contains(edge.second.target); });
}

void Bailouts::cut(const LoopInfo &loops) {
  restore();
  for (Loop *nest : loops)
    for (BasicBlock *block : nest->blocks())
      if (std::optional<Bailout> bailout = findBailout(*block, loops))
        edges[block] = *bailout;
  if (!edges.empty())
    spareWaysToLoops(loops);
  for (auto &[block, edge] : edges) {
    Instruction *branch = block->getTerminator();
    BranchInst *plain =
        BranchInst::Create(branch->getSuccessor(!edge.goesOnIf));
    plain->copyMetadata(*branch, {LLVMContext::MD_loop});
    ReplaceInstWithInst(branch, plain);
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
