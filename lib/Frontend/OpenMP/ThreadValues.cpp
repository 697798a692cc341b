//===- ThreadValues.cpp - What may differ among the threads of a team -----===//

#include "OpenMP.h"
#include "Regions.h"

#include "../Effects.h"

#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

namespace llvm::nu {

DenseSet<const Value *> findThreadValues(const Function &function,
                                         ArrayRef<const Value *> arguments) {
  SetVector<const Value *> own(from_range, arguments);
  for (const Instruction &inst : instructions(function))
    if (isa<AllocaInst>(inst) || inst.isAtomic() ||
        (isa<CallBase>(inst) && !isa<IntrinsicInst>(inst) &&
         !isMathCall(cast<CallBase>(inst))) ||
        usesThreadLocal(inst))
      own.insert(&inst);

  DominatorTree dominators(const_cast<Function &>(function));
  LoopInfo loops(dominators);
  for (size_t next = 0; next < own.size(); ++next) {
    for (const User *user : own[next]->users())
      if (!cast<Instruction>(user)->hasMetadata(shareTag))
        own.insert(user);
    // Threads that branch apart may merge different values anywhere after.
    const auto *branch = dyn_cast<Instruction>(own[next]);
    if (!branch || !isa<BranchInst, SwitchInst>(branch))
      continue;
    for (const BasicBlock *block : depth_first(branch->getParent()))
      if (!loops.isLoopHeader(block))
        own.insert_range(make_pointer_range(block->phis()));
  }
  return {from_range, own};
}

/// Whether threads might take turns after `inst`, and so find other values in
/// the memory that they share.
static bool mayTakeLock(const Instruction &inst) {
  if (calls(&inst, "__kmpc_"))
    return calls(&inst, "__kmpc_critical") || calls(&inst, "__kmpc_ordered") ||
           calls(&inst, "__kmpc_flush");
  return inst.isAtomic() || (isOpaqueCall(inst) && !calls(&inst, "omp_get_"));
}

/// Adds the loads between a lock and the next barrier.
static void addLockedLoads(const Function &function,
                           SmallVectorImpl<const Value *> &sources) {
  SetVector<const Instruction *> reached(
      from_range, make_pointer_range(
                      make_filter_range(instructions(function), mayTakeLock)));
  for (size_t next = 0; next < reached.size(); ++next) {
    const Instruction *inst = reached[next];
    if (isa<LoadInst>(inst) && !inst->hasMetadata(shareTag))
      sources.push_back(inst);
    if (inst->isTerminator())
      for (const BasicBlock *block : successors(inst))
        reached.insert(&block->front());
    else if (!calls(inst, "__kmpc_barrier"))
      reached.insert(inst->getNextNode());
  }
}

DenseSet<const Value *> findThreadValues(const Loop &loop,
                                         const LoopInfo &loops,
                                         const Function &original) {
  const Function &function = *loop.getHeader()->getParent();
  // Only a region's captures are known to be the same for all.
  bool isShared = isRegion(original);
  SmallVector<const Value *> sources;
  for (const Argument &argument : function.args())
    if (!isShared || argument.getArgNo() < 2)
      sources.push_back(&argument);
  addLockedLoads(function, sources);
  // Another loop may have run only the thread's share.
  for (const Instruction &inst : instructions(function))
    if (const Loop *other = loops.getLoopFor(inst.getParent());
        other && !other->contains(&loop) && !loop.contains(other))
      for (const User *user : inst.users())
        if (const Loop *around =
                loops.getLoopFor(cast<Instruction>(user)->getParent());
            !around || around->contains(&loop) || loop.contains(around))
          sources.push_back(user);
  return findThreadValues(function, sources);
}

/// Whether some path from `start` reads the scalar `variable` before it is set.
static bool isLiveAt(const AllocaInst &variable, const BasicBlock *start) {
  for (auto block = df_begin(start); block != df_end(start);) {
    auto first = find_if(**block, [&](const Instruction &inst) {
      return is_contained(inst.operand_values(), &variable);
    });
    if (first == block->end())
      ++block;
    else if (isa<StoreInst, LifetimeIntrinsic>(*first))
      block.skipChildren();
    else
      return true;
  }
  return false;
}

/// Whether what the blocks that are `inside` leave in a variable of their own
/// function may be read from `after` on. The variables that `after` itself
/// reads count a share.
static bool leavesState(Function &region,
                        function_ref<bool(BasicBlock *)> inside,
                        BasicBlock *after, bool isShare) {
  return any_of(instructions(region), [&](Instruction &inst) {
    auto *variable = dyn_cast<AllocaInst>(&inst);
    if (!variable)
      return false;
    bool isChanged = false, isScalar = true, startsInside = false,
         isCounter = false;
    for (User *user : variable->users()) {
      BasicBlock *block = cast<Instruction>(user)->getParent();
      isScalar &= isa<LifetimeIntrinsic>(user) ||
                  getLoadStorePointerOperand(user) == variable ||
                  calls(user, "__kmpc_");
      isChanged |= inside(block) && !isa<LoadInst>(user);
      startsInside |= inside(block) && isa<LifetimeIntrinsic>(user);
      isCounter |= isShare && block == after;
    }
    return !startsInside && !isCounter &&
           (!isScalar || (isChanged && isLiveAt(*variable, after)));
  });
}

bool keepsStateOfThread(Function &region) {
  DominatorTree dominators(region);
  LoopInfo loops(dominators);
  return any_of(instructions(region), [&](Instruction &inst) {
    BasicBlock *block = inst.getParent();
    if (dealsShares(inst)) {
      auto header = find_if(depth_first(block), [&](BasicBlock *next) {
        return loops.isLoopHeader(next) &&
               !loops.getLoopFor(next)->contains(block);
      });
      return header == df_end(block) ||
             leavesState(
                 region,
                 [&](BasicBlock *other) {
                   return loops.getLoopFor(*header)->contains(other);
                 },
                 *header, /*isShare=*/true);
    }
    if (!calls(&inst, "__kmpc_single") && !calls(&inst, "__kmpc_master"))
      return false;
    // Both front ends go on with a branch, whose first way is the one thread's.
    auto *branch = dyn_cast<BranchInst>(block->getTerminator());
    return !branch || !branch->isConditional() ||
           leavesState(
               region,
               [&](BasicBlock *other) {
                 return dominators.dominates(branch->getSuccessor(0), other);
               },
               branch->getSuccessor(1), /*isShare=*/false);
  });
}

} // namespace llvm::nu
