//===- Expressions.h - Builds expressions in their simplest form ----------===//
//
// Every integer has a range. That removes the tests which cannot fail, and lets
// arithmetic that cannot wrap be written with plain operators.
//
//===----------------------------------------------------------------------===//

#ifndef NU_LIB_TARGET_SOURCE_EXPRESSIONS_H
#define NU_LIB_TARGET_SOURCE_EXPRESSIONS_H

#include "Program.h"

#include <map>

namespace mlir::nu::source {

/// A constant plus multiples of 64-bit expressions.
struct Linear {
  explicit Linear(const Expr *expr) { add(expr, 1); }
  Linear &add(const Expr *expr, Wide factor);
  /// Whether its terms can be added in any order without overflow.
  bool isSafe() const;
  /// Divides it, unless that leaves a remainder.
  bool divide(int64_t divisor);

  /// In a fixed order, and with no factor of zero.
  SmallVector<std::pair<const Expr *, Wide>> terms;
  Wide constant = 0;
};

class Expressions {
public:
  explicit Expressions(Program &program) : program(program) {}

  Variable *addVariable(Variable variable) {
    return &program.variables.emplace_back(std::move(variable));
  }

  /// An integer wraps to fit. A real is given by its bits.
  const Expr *getConstant(Scalar type, Wide bits);
  const Expr *getIndex(Wide number) { return getConstant(Scalar::I64, number); }
  const Expr *getBool(bool truth) { return getConstant(Scalar::Bool, truth); }
  const Expr *getVariable(Variable *variable);
  const Expr *getElement(Variable *array, const Expr *index);
  const Expr *getAddress(Variable *array, const Expr *index);
  const Expr *getAddress(Function *function);
  const Expr *getCall(Function *function, ArrayRef<const Expr *> arguments,
                      bool isPure = false);
  /// The number of the lane, in a statement that has `lanes` of them.
  const Expr *getLane(int64_t lanes, Scalar type = Scalar::I32);
  const Expr *getLaneIndex(int64_t lanes) {
    return convert(getLane(lanes), Scalar::I64);
  }

  const Expr *get(Code op, Scalar type, ArrayRef<const Expr *> operands);
  /// For operators whose type follows from their operands.
  const Expr *get(Code op, const Expr *a, const Expr *b);
  const Expr *get(const Linear &sum);
  const Expr *negate(const Expr *condition) {
    return get(Code::Not, Scalar::Bool, condition);
  }
  const Expr *select(const Expr *condition, const Expr *a, const Expr *b) {
    return get(Code::Select, a->type, {condition, a, b});
  }
  const Expr *convert(const Expr *expr, Scalar type) {
    return get(Code::Convert, type, expr);
  }

  /// `a - b`, with products of sums multiplied out.
  Linear subtract(const Expr *a, const Expr *b);

  /// Rebuilds `expr` from the leaves up. `change` may return its argument.
  const Expr *rewrite(const Expr *expr,
                      function_ref<const Expr *(const Expr *)> change);
  /// `expr` in the lane that the 64-bit `index` gives.
  const Expr *inLane(const Expr *expr, const Expr *index);

private:
  const Expr *unique(Expr expr);
  const Expr *fold(Code op, Scalar type, ArrayRef<const Expr *> operands);
  const Expr *foldArithmetic(Code op, const Expr *a, const Expr *b);
  const Expr *foldComparison(Code op, const Expr *a, const Expr *b);
  const Expr *foldUnsigned(Code op, const Expr *a, const Expr *b);
  const Expr *foldLogic(Code op, const Expr *a, const Expr *b);
  const Expr *foldNot(const Expr *condition);
  const Expr *foldSelect(const Expr *condition, const Expr *a, const Expr *b);
  const Expr *foldConversion(Code op, Scalar type, const Expr *a);
  Linear expand(const Expr *expr);

  using Key = std::tuple<Code, Scalar, int64_t, const void *,
                         SmallVector<const Expr *, 2>>;
  Program &program;
  std::map<Key, Expr> known;
  std::map<std::pair<int64_t, Scalar>, Variable *> lanes;
};

/// The definition of `expr` if it is a temporary, or else `expr`.
inline const Expr *lookThrough(const Expr *expr) {
  return expr->is(Code::Variable) && expr->variable->definition
             ? expr->variable->definition
             : expr;
}

/// Applies `Expressions::rewrite` to every expression in `list`.
void rewriteExprs(Statements &list, Expressions &exprs,
                  function_ref<const Expr *(const Expr *)> change);

/// The values of an operation if its result had no limits.
Interval findRange(Code op, Scalar type, ArrayRef<const Expr *> operands);

} // namespace mlir::nu::source

#endif // NU_LIB_TARGET_SOURCE_EXPRESSIONS_H
