//===- Candidate.cpp - A piece of a function to raise as one region -------===//

#include "Candidate.h"

#include "Effects.h"
#include "Fortran/Fortran.h"
#include "SourceNames.h"
#include "Summaries/MovedCalls.h"

#include "Nu/Dialect/Limits.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/InstIterator.h"

namespace llvm::nu {

constexpr unsigned maxEdges = 1000;

/// The blocks that control reaches from `first` short of `end`, in reverse
/// post-order.
static SmallVector<BasicBlock *> getBlocksBetween(BasicBlock *first,
                                                  BasicBlock *end) {
  SmallPtrSet<BasicBlock *, 32> visited{end};
  SmallVector<BasicBlock *> blocks;
  for (BasicBlock *block : post_order_ext(first, visited))
    blocks.push_back(block);
  std::reverse(blocks.begin(), blocks.end());
  return blocks;
}

Obstacle explainUnknownCount(Loop &loop) {
  SmallVector<BasicBlock *> exiting;
  loop.getExitingBlocks(exiting);
  if (exiting.size() > 1)
    return {exiting.back()->getTerminator()->getDebugLoc(),
            "it can be left early", &loop,
            "test for the exit before or after the loop"};
  return {{},
          "its number of iterations is not known when it starts",
          &loop,
          "count towards a bound that the loop does not change"};
}

static bool isDeeperThan(const Loop &nest, size_t depth) {
  return depth == 0 || any_of(nest, [&](const Loop *inner) {
           return isDeeperThan(*inner, depth - 1);
         });
}

bool isTooDeep(const Loop &nest) {
  return isDeeperThan(nest, mlir::nu::maxLoopDepth);
}

static std::optional<Obstacle> checkShape(Loop &nest) {
  if (isTooDeep(nest))
    return Obstacle{
        {}, formatv("it is more than {0} loops deep", mlir::nu::maxLoopDepth)};
  for (Loop *loop : nest.getLoopsInPreorder()) {
    if (!loop->isLoopSimplifyForm())
      return Obstacle{loop->getStartLoc(), "it has a computed jump"};
    if (loop->hasNoExitBlocks())
      return Obstacle{loop->getStartLoc(), "it has a loop without an end"};
  }
  if (!nest.getUniqueExitBlock())
    return explainUnknownCount(nest);
  return std::nullopt;
}

/// Whether `call` leads to code that is not in the module.
static bool reachesUnknown(const CallBase &call,
                           SmallPtrSetImpl<const Function *> &seen) {
  constexpr unsigned maxSearched = 64;
  const Function *callee = call.getCalledFunction();
  if (!callee || callee->isDeclaration())
    return true;
  return seen.size() < maxSearched && seen.insert(callee).second &&
         any_of(
             llvm::instructions(callee),
             [&](const Instruction &inst) {
               return isOpaqueCall(inst) &&
                      reachesUnknown(cast<CallBase>(inst), seen);
             });
}

CallBase *findOpaqueCall(Loop &nest) {
  CallBase *first = nullptr;
  SmallPtrSet<const Function *, 16> seen;
  for (BasicBlock *block : nest.blocks()) {
    for (Instruction &inst : make_filter_range(*block, isOpaqueCall)) {
      auto *call = cast<CallBase>(&inst);
      if (reachesUnknown(*call, seen))
        return call;
      first = first ? first : call;
    }
  }
  return first;
}

std::optional<Obstacle> Candidate::analyze() {
  for (Loop *nest : nests) {
    if (CallBase *call = findOpaqueCall(*nest))
      return Obstacle{call->getDebugLoc(), describeCall(*call), nullptr,
                      "move the call out of the nest, or define a small callee "
                      "in this file"};
    if (std::optional<Obstacle> obstacle = checkShape(*nest))
      return obstacle;
  }

  BasicBlock *exit = nests.back()->getUniqueExitBlock();
  blocks.insert_range(getBlocksBetween(nests.front()->getHeader(), exit));
  blocks.insert(exit);
  unsigned edges = 0;
  for (BasicBlock *block : blocks) {
    append_range(instructions, make_pointer_range(*block));
    edges += succ_size(block);
  }
  if (edges > maxEdges || instructions.size() > mlir::nu::maxNestOperations)
    return Obstacle{{}, "it is too large"};
  if (std::optional<Obstacle> obstacle = checkJumps())
    return obstacle;
  return summaries ? findMovedCode(*this) : std::nullopt;
}

bool Candidate::ownsTemporary(Value *pointer) const {
  Instruction *allocation = findTemporary(pointer);
  return allocation && defines(allocation);
}

Constant *Candidate::foldNullTest(Value *value) const {
  Value *pointer = findNullTested(value);
  if (!pointer || !ownsTemporary(pointer))
    return nullptr;
  return ConstantInt::getBool(value->getContext(),
                              cast<ICmpInst>(value)->getPredicate() ==
                                  ICmpInst::ICMP_NE);
}

std::optional<Obstacle> Candidate::checkJumps() const {
  SmallPtrSet<BasicBlock *, 32> earlier;
  for (BasicBlock *block : getBlocks().drop_back()) {
    earlier.insert(block);
    if (!isa<BranchInst, SwitchInst>(block->getTerminator()))
      return Obstacle{block->getTerminator()->getDebugLoc(),
                      "it has a computed jump"};
    for (BasicBlock *next : successors(block))
      if (earlier.contains(next) && !function.dominators.dominates(next, block))
        return Obstacle{block->getTerminator()->getDebugLoc(),
                        "it jumps into a loop"};
  }
  return std::nullopt;
}

/// Whether a bailout that has been cut leads to `block`, through a `catch`.
static bool isEnteredFromHandler(BasicBlock *block,
                                 PreparedFunction &function) {
  return any_of(predecessors(block), [&](BasicBlock *previous) {
    return !function.dominators.isReachableFromEntry(previous);
  });
}

bool areAdjacent(Loop &first, Loop &second, PreparedFunction &function,
                 function_ref<bool(CallBase &)> isMovable) {
  auto separates = [&](Instruction &inst) {
    return isTemporary(inst) ||
           (isOpaqueCall(inst) &&
            !(isMovable && isMovable(cast<CallBase>(inst))));
  };
  BasicBlock *exit = first.getUniqueExitBlock();
  BasicBlock *header = second.getHeader();
  if (!function.dominators.dominates(exit, header) ||
      !alwaysReaches(exit, header, function.loops))
    return false;
  return all_of(getBlocksBetween(exit, header), [&](BasicBlock *block) {
    return function.loops.getLoopFor(block) == first.getParentLoop() &&
           function.dominators.dominates(exit, block) &&
           !isEnteredFromHandler(block, function) && none_of(*block, separates);
  });
}

} // namespace llvm::nu
