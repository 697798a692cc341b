//===- Divergence.cpp - Where the iterations of a loop differ -------------===//

#include "Divergence.h"

#include "llvm/Analysis/LoopIterator.h"

namespace llvm::nu::lanes {

Divergence::Divergence(Loop &loop, Analyses &analyses)
    : loop(loop), analyses(analyses) {
  LoopBlocksRPO order(&loop);
  order.perform(&analyses.loops);
  for (BasicBlock *block : order) {
    nodes[block];
    if (block == loop.getHeader())
      continue;
    BasicBlock *parent = analyses.dominators[block]->getIDom()->getBlock();
    while (!analyses.loops.getLoopFor(parent)->contains(block))
      parent = analyses.loops.getLoopFor(parent)->getLoopPreheader();
    nodes[block].parent = parent;
    nodes[parent].children.push_back(block);
  }
  listPreorder(loop.getHeader());
}

void Divergence::listPreorder(BasicBlock *block) {
  preorder.push_back(block);
  for (BasicBlock *child : getChildren(block))
    listPreorder(child);
}

BasicBlock *Divergence::getMeeting(BasicBlock *block) const {
  return analyses.postDominators[block]->getIDom()->getBlock();
}

bool Divergence::isFull(BasicBlock *block) const {
  return !block || (isCoherent(block) && isFull(getParent(block)));
}

/// Notes that lanes part at the end of `fork`, and finds the phis that merge
/// them.
void Divergence::part(BasicBlock *fork, SmallVectorImpl<Instruction *> &found) {
  BasicBlock *meeting = getMeeting(fork);
  SetVector<BasicBlock *> apart(from_range, successors(fork));
  for (size_t next = 0; next < apart.size(); ++next)
    if (apart[next] != meeting)
      apart.insert_range(successors(apart[next]));

  for (Loop *left = analyses.loops.getLoopFor(fork); !left->contains(meeting);
       left = left->getParentLoop())
    nodes[left->getHeader()].isCoherent = false;

  // A block that hangs from one after the fork is decided by later branches.
  SmallPtrSet<BasicBlock *, 8> ancestors;
  for (BasicBlock *block = fork; block; block = getParent(block))
    ancestors.insert(block);
  for (BasicBlock *block : apart) {
    if (ancestors.contains(block) || !ancestors.contains(getParent(block)) ||
        analyses.loops.isLoopHeader(block))
      continue;
    nodes[block].isJoin = true;
    nodes[block].isCoherent &= block == meeting;
    append_range(found, make_pointer_range(block->phis()));
  }
}

void Divergence::add(ArrayRef<Instruction *> sources) {
  SmallVector<Instruction *> found(sources);
  while (!found.empty()) {
    Instruction *inst = found.pop_back_val();
    if (!loop.contains(inst) || inst == loop.getLoopLatch()->getTerminator() ||
        !varying.insert(inst).second)
      continue;
    if (inst->isTerminator())
      part(inst->getParent(), found);
    for (User *user : inst->users())
      found.push_back(cast<Instruction>(user));
  }
}

} // namespace llvm::nu::lanes
