//===- Ranges.h - Bounds on a kernel's integers, for its launch -----------===//

#ifndef NU_LIB_FRONTEND_KERNELS_RANGES_H
#define NU_LIB_FRONTEND_KERNELS_RANGES_H

#include "Invariants.h"

#include "llvm/Analysis/PostDominators.h"

#include <deque>

namespace llvm::nu {

/// A signed 128-bit number that the host computes before a launch.
struct Number {
  Number operator+(Number other) const {
    return {builder, builder->CreateAdd(value, other.value)};
  }
  Number operator-(Number other) const {
    return {builder, builder->CreateSub(value, other.value)};
  }
  Number operator*(Number other) const {
    return {builder, builder->CreateMul(value, other.value)};
  }
  Number operator+(int64_t constant) const { return *this + with(constant); }
  Number operator-(int64_t constant) const { return *this - with(constant); }
  Value *operator<=(Number other) const {
    return builder->CreateICmpSLE(value, other.value);
  }
  Value *isNonNegative() const { return with(0) <= *this; }

  Number with(int64_t constant) const {
    return {builder, ConstantInt::getSigned(value->getType(), constant)};
  }
  /// This number if `condition` holds, and otherwise `other`.
  Number ifElse(Value *condition, Number other) const {
    return {builder, builder->CreateSelect(condition, value, other.value)};
  }
  Number min(Number other) const { return ifElse(*this <= other, other); }
  Number max(Number other) const { return ifElse(other <= *this, other); }

  IRBuilder<> *builder;
  Value *value;
};

/// The signed values that an integer may have.
struct Range {
  Number low, high;
  /// Whether something other than the integer's width sets each bound.
  bool hasLow = true, hasHigh = true;
  /// Whether the operation that gives the integer leaves it unwrapped.
  Value *fits;
  /// Whether it reaches both bounds as `variables` run through all of theirs,
  /// and never leaves out more than `gap` - 1 values in a row.
  Value *isExact;
  Number gap;
  /// A bit for each id and each loop's index.
  uint64_t variables = 0;
};

/// Interval arithmetic over the conditions that guard each block.
class Ranges {
public:
  /// With `scansFor`, the host reads through the arrays of indices, unless that
  /// pointer is into a resident buffer.
  explicit Ranges(Kernel &kernel, Value *scansFor = nullptr);

  /// The offsets of `access`. They are exact only if it is certain to happen.
  Range getOffsets(const Access &access);
  Number getConstant(int64_t constant) {
    return getNumber(builder.getInt64(constant));
  }

private:
  /// A comparison that holds, and those that held before it.
  struct Fact {
    const Fact *earlier;
    CmpInst::Predicate predicate;
    Value *left, *right;
  };
  /// What is known in a block.
  struct Guard {
    const Fact *facts = nullptr;
    /// The facts under which the block is certain to run. Null among them
    /// stands for another kind of condition.
    SmallVector<const Fact *, 2> needs;
  };
  /// The index of a loop that counts by one, and tests an invariant bound
  /// first.
  struct Counter {
    Value *start;
    bool isRising;
  };

  Guard getGuard(BasicBlock *block);
  void addFacts(Value *condition, bool holds, Guard &guard);
  void addEdge(BasicBlock *from, BasicBlock *to, Guard &guard);

  Range get(Value *value, const Fact *facts);
  void narrow(Range &range, Value *value, const Fact &fact, bool isLeft);
  Value *peel(Value *value);
  Range evaluate(Value *value, const Fact *facts);
  Range evaluateId(Argument &id);
  Range evaluateLoad(LoadInst &load);
  Range evaluateArithmetic(BinaryOperator &op, Range a, Range b);
  Range evaluateBits(BinaryOperator &op, const Range &a, const Range &b);
  Range evaluatePhi(PHINode &phi);
  Range evaluateRecurrence(PHINode &phi, const Loop &loop);
  std::optional<Counter> findCounter(PHINode &phi);
  Range getIncoming(PHINode &phi, function_ref<bool(BasicBlock *)> isChosen);

  Number getNumber(Value *onHost);
  Range getInexact(Number low, Number high, bool isBounded = true);
  Range getFull(Type *type);
  Range fit(Range range, Type *type, bool saturates);
  Range unite(const Range &a, const Range &b);

  Kernel &kernel;
  Value *scansFor;
  IRBuilder<> builder;
  Invariants invariants;
  DominatorTree dominators;
  PostDominatorTree postDominators;
  LoopInfo loops;

  std::deque<Fact> allFacts;
  DenseMap<BasicBlock *, Guard> guards;
  DenseMap<std::pair<Value *, const Fact *>, Range> known;
  /// The ranges of phis and loads, before any condition narrows them. They may
  /// rest on guesses that are being tried.
  DenseMap<Value *, Range> sources;
  SetVector<PHINode *> counters;
  unsigned depth = 0, evaluations = 0;
};

} // namespace llvm::nu

#endif // NU_LIB_FRONTEND_KERNELS_RANGES_H
