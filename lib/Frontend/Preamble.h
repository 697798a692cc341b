//===- Preamble.h - What is computed before a raised nest is called -------===//

#ifndef NU_FRONTEND_PREAMBLE_H
#define NU_FRONTEND_PREAMBLE_H

#include "Candidate.h"

#include "llvm/IR/IRBuilder.h"

namespace llvm::nu {

/// Code that computes the arguments of a raised candidate, and gives up in
/// favour of the original loops where it cannot. It is unreachable, and is
/// erased again, unless it is attached.
///
/// Its main work is to load the bounds, strides and pointers that the loops
/// would load again and again, such as `m->rows` and `m->data`. A load may be
/// invalid unless the loops reach it, so the preamble probes one iteration, in
/// the middle of each loop, and gives up if that iteration skips the load. A
/// bailout may end the loops before then, so with those it probes the first
/// too.
class Preamble {
public:
  explicit Preamble(Candidate &candidate);
  ~Preamble();

  /// A value that is available here and equals `value` throughout the
  /// candidate, or null.
  Value *getInvariant(Value *value) { return evaluate(value, Mode::Invariant); }

  /// Whether control comes to `block`, which lies between the nests; or null.
  Value *getIsReached(BasicBlock *block);

  /// A load of the candidate that `value` replaces, or else `value` itself.
  Value *getOriginal(Value *value) const;

  /// The hoisted load of what `value` loads ahead of the candidate, or else
  /// `value` itself.
  Value *findHoisted(Value *value) const;

  /// Loads that were hoisted although the loops may write to the same memory
  /// through another pointer. The guard must show that they do not.
  ArrayRef<LoadInst *> getWatchedLoads() const { return watched; }

  /// Gives up unless `load` can be repeated here from `pointer`. That is so if
  /// the loops come to one of `sites`, or else if the system says so.
  void requireReadable(LoadInst &load, Value *pointer,
                       ArrayRef<LoadInst *> sites);

  /// Gives up unless `condition` holds. The runtime hears of a `reason`.
  void require(Value *condition, const Twine &reason = "");

  /// Makes control pass through the preamble on its way to the loops, and go on
  /// to `success` instead if all that was required holds.
  void attach(BasicBlock *success);

  /// Inserts at the end of the preamble.
  IRBuilder<> builder;

private:
  /// Whether a value must hold everywhere, or in one probed iteration only.
  enum class Mode { Invariant, Middle, First };

  void startBlock();
  BasicBlock *explain(StringRef reason, BasicBlock *fallback);
  Value *evaluate(Value *value, Mode mode);
  Value *evaluateOperation(Instruction &inst, Mode mode);
  Value *probeIndex(PHINode &phi, Mode mode);
  Value *probeBlock(BasicBlock *block, Mode mode);
  Value *probeSites(ArrayRef<LoadInst *> sites, Mode mode);
  bool hasBailouts() const;
  bool seesBailoutsBefore(BasicBlock *block) const;
  void hoist(LoadInst &load, ArrayRef<LoadInst *> wanted);

  Candidate &candidate;
  /// A block with what must hold at its end.
  struct Step {
    BasicBlock *block;
    Value *condition;
    std::string reason;
  };
  SmallVector<Step> steps;
  SmallVector<Instruction *> operations;
  DenseMap<std::pair<Value *, Mode>, Value *> evaluated;
  DenseMap<BasicBlock *, Value *> isReached;
  MapVector<Value *, LoadInst *> hoisted;
  SmallVector<LoadInst *> watched;
};

} // namespace llvm::nu

#endif // NU_FRONTEND_PREAMBLE_H
