//===- Formulas.h - Expressions as rules see them -------------------------===//
//
// Formulas never change, so a strategy that fails has nothing to undo, and the
// IR is only touched at the end. A formula that is left alone keeps its value:
// what fills a hole is neither computed again nor moved.
//
//===----------------------------------------------------------------------===//

#ifndef NU_LIB_TRANSFORMS_DIRECTIVES_USER_FORMULAS_H
#define NU_LIB_TRANSFORMS_DIRECTIVES_USER_FORMULAS_H

#include "mlir/IR/Builders.h"

#include <deque>

namespace mlir::nu {

struct Formula {
  /// Its operator or function. Empty if no rule can name it.
  StringRef spelling;
  Type type;
  SmallVector<const Formula *, 2> operands;
  /// Null until the formula is in the IR.
  Value value;
  TypedAttr constant;
  /// The operation whose kind and flags it has, if it comes from one.
  Operation *model = nullptr;
  unsigned height = 1;
};

class Formulas {
public:
  /// `scope` holds the code that is rewritten.
  explicit Formulas(Operation *scope) : scope(scope) {}

  /// Loads, indices and the results of conditions and loops are leaves.
  const Formula *lift(Value value, unsigned depth = 0);
  /// Null if `text` is no number of that type.
  const Formula *getNumber(StringRef text, Type type);
  /// Null if the operands do not suit it. Constants are folded.
  const Formula *getOperation(StringRef spelling,
                              ArrayRef<const Formula *> operands);
  const Formula *withOperands(const Formula *formula,
                              ArrayRef<const Formula *> operands);

  /// Whether a replacement may use this operator or function.
  static bool isKnown(StringRef spelling, size_t operandCount);
  /// Whether the two are sure to have one value.
  bool areSame(const Formula *a, const Formula *b);

  /// Computes `formula` before `user`. Users must come in the order of the IR.
  Value emit(const Formula *formula, Operation *user);
  /// Erases what the emitted formulas have replaced.
  void eraseUnused();

private:
  const Formula *add(Formula formula);
  const Formula *liftFused(Operation *op, ArrayRef<const Formula *> operands);

  Operation *scope;
  std::deque<Formula> formulas;
  DenseMap<Value, const Formula *> lifted;
  DenseMap<const Formula *, Value> emitted;
  DenseMap<std::pair<const Formula *, const Formula *>, bool> compared;
  /// Each comes after its operands.
  SmallVector<Operation *> liftedOps;
};

} // namespace mlir::nu

#endif // NU_LIB_TRANSFORMS_DIRECTIVES_USER_FORMULAS_H
