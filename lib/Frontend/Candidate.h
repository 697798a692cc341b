//===- Candidate.h - A piece of a function to raise as one region ---------===//

#ifndef NU_FRONTEND_CANDIDATE_H
#define NU_FRONTEND_CANDIDATE_H

#include "PreparedFunction.h"

#include "llvm/ADT/SetVector.h"

namespace llvm::nu {

/// Why code cannot be raised, as a clause about its loop: "it calls 'puts'".
struct Obstacle {
  DebugLoc loc;
  std::string reason;
  /// The loop that the clause is about, if it may be an inner one.
  const Loop *loop = nullptr;
  /// What the user can do about it.
  StringRef advice;
};

/// Adjacent sibling loop nests and the code between them. Control enters at the
/// header of the first, and leaves from the exit block of the last.
class Candidate {
public:
  /// With `summaries`, calls may stand between the nests.
  Candidate(PreparedFunction &function, ArrayRef<Loop *> nests,
            Summaries *summaries = nullptr)
      : function(function), nests(nests), summaries(summaries) {}

  /// Finds the blocks, and checks that their shape and size suit raising.
  std::optional<Obstacle> analyze();

  /// The blocks, each after those that lead to it within an iteration.
  ArrayRef<BasicBlock *> getBlocks() const { return blocks.getArrayRef(); }
  auto getInstructions() const { return make_pointee_range(instructions); }
  BasicBlock *getPreheader() const { return nests.front()->getLoopPreheader(); }
  BasicBlock *getEntry() const { return blocks.front(); }
  BasicBlock *getExit() const { return blocks.back(); }
  bool defines(const Value *value) const {
    const auto *inst = dyn_cast<Instruction>(value);
    return inst && blocks.contains(const_cast<BasicBlock *>(inst->getParent()));
  }

  /// Whether `use` needs its value once the candidate has run to its end.
  bool comesAfter(const Use &use) const {
    const auto *phi = dyn_cast<PHINode>(use.getUser());
    return !defines(use.getUser()) &&
           (!phi || phi->getIncomingBlock(use) == getExit() ||
            !blocks.contains(phi->getIncomingBlock(use)));
  }

  /// Whether `pointer` points into a temporary that the candidate allocates.
  bool ownsTemporary(Value *pointer) const;
  /// The outcome of `value` if it tests such a pointer, which is never null.
  Constant *foldNullTest(Value *value) const;

  PreparedFunction &function;
  const SmallVector<Loop *> nests;
  Summaries *const summaries;
  /// Those calls and what belongs to them. They are not raised, but repeated
  /// after the scheduled code.
  SetVector<Instruction *> moved;

private:
  std::optional<Obstacle> checkJumps() const;

  SetVector<BasicBlock *> blocks;
  SmallVector<Instruction *> instructions;
};

/// One call that cannot be inlined keeps the others too, so this prefers it.
CallBase *findOpaqueCall(Loop &nest);

/// The obstacle for an outermost loop that does not count its iterations.
Obstacle explainUnknownCount(Loop &loop);

/// Whether `second` runs exactly when `first` has, with neither a loop nor an
/// opaque call between them, unless that `isMovable`.
bool areAdjacent(Loop &first, Loop &second, PreparedFunction &function,
                 function_ref<bool(CallBase &)> isMovable = nullptr);

/// Whether `nest` has more loops, one inside another, than Nu transforms.
bool isTooDeep(const Loop &nest);

} // namespace llvm::nu

#endif // NU_FRONTEND_CANDIDATE_H
