//===- RangeLister.h - Code that lists the addresses which other code touches
//===//

#ifndef NU_LIB_FRONTEND_SUMMARIES_RANGELISTER_H
#define NU_LIB_FRONTEND_SUMMARIES_RANGELISTER_H

#include "Summaries.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/IRBuilder.h"

namespace llvm::nu {

struct Touch;

/// Emits straight code that calls a visitor, whose first field points to
/// `void visit(Visitor *, int64_t low, int64_t high, int64_t isWrite)`. Both
/// ends are included, and a range may be too wide.
class RangeLister {
public:
  /// `loops`, if given, give their counters bounds.
  RangeLister(Summaries &summaries, IRBuilder<> &builder, Value *visitor,
              const LoopInfo *loops = nullptr)
      : isComplete(builder.getTrue()), builder(builder), summaries(summaries),
        visitor(visitor), loops(loops) {}
  virtual ~RangeLister() = default;

  /// Lists all that `inst` ever touches. False if that is not known, or if it
  /// does more than to read and write. `mayLoad` is for a callee's summary.
  bool list(Instruction &inst, Value *mayLoad);

  /// Whether, at run time, each callee's summary could tell.
  Value *isComplete;

protected:
  /// What `value` always is, available where the builder inserts; or null.
  virtual Value *getExact(Value *value) { return value; }

  IRBuilder<> &builder;

private:
  /// Signed, and in 128 bits so that no step overflows.
  struct Bounds {
    Value *low, *high;
  };

  Value *getConstant(const APInt &number) {
    return builder.getInt(number.sext(128));
  }
  Value *getConstant(int64_t number) { return getConstant(APInt(64, number)); }
  Bounds getAll(Type *type);
  Bounds choose(Value *condition, Bounds ifTrue, Bounds ifFalse);
  Bounds fit(Bounds bounds, Type *type);
  Bounds unite(Bounds a, Bounds b);
  Bounds add(Bounds a, Bounds b);
  Bounds multiply(Bounds a, Bounds b);
  Bounds getBounds(Value *integer);
  Bounds boundOperation(Instruction &inst);
  Bounds boundCounter(PHINode &counter);
  std::optional<Bounds> getAddresses(Value *pointer);
  bool list(const Touch &touch);
  bool listCall(CallBase &call, Value *mayLoad);

  Summaries &summaries;
  Value *visitor;
  const LoopInfo *loops;
  DenseMap<Value *, Bounds> known;
  DenseSet<std::tuple<Value *, Value *, int64_t, unsigned>> listed;
};

} // namespace llvm::nu

#endif // NU_LIB_FRONTEND_SUMMARIES_RANGELISTER_H
