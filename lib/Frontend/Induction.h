//===- Induction.h - The arithmetic of counted loops ----------------------===//

#ifndef NU_FRONTEND_INDUCTION_H
#define NU_FRONTEND_INDUCTION_H

#include "Hoister.h"
#include "OpenLoop.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

namespace mlir::nu::raising {

/// Builds and folds integer arithmetic that is known not to overflow.
struct ExactMath {
  Value constant(int64_t value, Type type);
  Value add(Value lhs, Value rhs) {
    return build<arith::AddIOp>(lhs, rhs, nsw);
  }
  Value sub(Value lhs, Value rhs) {
    return build<arith::SubIOp>(lhs, rhs, nsw);
  }
  Value mul(Value lhs, Value rhs) {
    return build<arith::MulIOp>(lhs, rhs, nsw);
  }
  Value add(Value lhs, int64_t rhs) {
    return add(lhs, constant(rhs, lhs.getType()));
  }
  Value mul(Value lhs, int64_t rhs) {
    return mul(lhs, constant(rhs, lhs.getType()));
  }
  /// Extends `value` to `type` or truncates it, if it has another.
  Value convert(Value value, Type type, bool isSigned = true);
  Value widen(Value value, bool isSigned = true) {
    return convert(value, builder.getI64Type(), isSigned);
  }
  /// Keeps the low bits of `value`, which need not fit.
  Value wrap(Value value, Type type);
  void require(arith::CmpIPredicate predicate, Value lhs, Value rhs);
  void require(arith::CmpIPredicate predicate, Value lhs, int64_t rhs) {
    require(predicate, lhs, constant(rhs, lhs.getType()));
  }

  template <typename Op, typename... Args>
  Value build(Args... args) {
    return builder.createOrFold<Op>(loc, args...);
  }

  static constexpr auto nsw = arith::IntegerOverflowFlags::nsw;
  OpBuilder &builder;
  Location loc;
};

/// A claim that a carried value plus `offset` fits an integer type.
struct Fit {
  Value offset;
  unsigned width;
  bool isSigned;
};

/// A value that is a carried value plus an invariant, in its own width.
struct Shifted {
  unsigned carried;
  /// An `i64`, computed before the loop.
  Value offset;
  /// Whether the user promised that no signed step on the way overflows.
  bool isExact = true;
  /// What keeps the sum true across the extensions on the way.
  SmallVector<Fit, 2> fits;
};

/// One of the comparisons that must all hold for a loop to go on.
struct ExitTest {
  Shifted index;
  arith::CmpIPredicate predicate;
  Value bound;
};

/// Recognises the values of a loop that advance by an invariant step. Moves the
/// invariants that it meets in front of the loop, where `math` builds.
class InductionMatcher {
public:
  InductionMatcher(OpenLoop &loop, ExactMath math)
      : loop(loop), math(math),
        hoister(math.builder, {&loop.test, &loop.body}, &loop.test) {}

  /// How a carried value's next value follows from it, if by a step.
  std::optional<Shifted> matchStep(unsigned carried);

  /// Splits the loop's condition into comparisons with invariant bounds, and
  /// `invariants` that must be true as well.
  LogicalResult matchTests(SmallVectorImpl<ExitTest> &tests,
                           SmallVectorImpl<Value> &invariants) {
    return matchTests(loop.proceed, /*holds=*/true, tests, invariants);
  }

private:
  LogicalResult matchTests(Value condition, bool holds,
                           SmallVectorImpl<ExitTest> &tests,
                           SmallVectorImpl<Value> &invariants);
  std::optional<Shifted> matchShifted(Value value);
  std::optional<Shifted> matchSum(Operation *op);
  std::optional<Shifted> matchCast(Operation *op);

  OpenLoop &loop;
  ExactMath math;
  Hoister hoister;
};

/// Whether any of `values` is computed from a load or by a loop.
bool dependsOnData(ArrayRef<Value> values);

/// The negation of `condition`.
Value negate(OpBuilder &builder, Value condition);

} // namespace mlir::nu::raising

#endif // NU_FRONTEND_INDUCTION_H
