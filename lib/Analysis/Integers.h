//===- Integers.h - Machine integers as mathematical ones -----------------===//

#ifndef NU_LIB_ANALYSIS_INTEGERS_H
#define NU_LIB_ANALYSIS_INTEGERS_H

#include "Nu/Analysis/Invariance.h"
#include "Symbols.h"

namespace mlir::nu {

/// Describes integer values by polynomials and conditions by sets. A polynomial
/// always agrees with its value modulo the value's width. Where the value is
/// extended, compared or divided it must agree outright; what the `nsw` and
/// `nuw` flags do not promise there is added to the model's guard.
class Integers {
public:
  Integers(Symbols &symbols, const Invariance &invariance, Guard &guard)
      : symbols(symbols), invariance(invariance), guard(guard) {}

  /// Gives a loop's index its signed value.
  void define(Value index, const Polynomial &value);

  /// Bounds a value that depends on data by two invariants.
  void defineBetween(Value value, Value least, Value greatest);

  /// The signed value of `value` at the points of `domain`.
  Polynomial getSigned(Value value, const isl::set &domain);

  /// The bytes from the base of `view` to an element.
  Polynomial getOffset(ViewOp view, ValueRange subscripts,
                       const isl::set &domain);

  /// The points of `domain` where `condition` is true, and perhaps some outside
  /// it. Fails if that depends on data or is not affine.
  std::optional<isl::set> getCondition(Value condition, const isl::set &domain);
  /// The same, but it may also restrict the symbols of data.
  std::optional<isl::set> getConditionOnData(Value condition,
                                             const isl::set &domain);
  /// The same, but an invariant condition is a relation among the parameters,
  /// and not a parameter of its own.
  std::optional<isl::set> getRelation(Value condition, const isl::set &domain);

  /// Has the guard check that `condition` is true throughout `domain`, if it
  /// orders two polynomials, as `i * n + j < size` does.
  bool requireOrder(Value condition, const isl::set &domain);

private:
  static constexpr unsigned maxDepth = 64;
  /// Heavier dividends scatter their remainders, as in a hash. An exact model
  /// of those gains nothing, and can keep isl busy for minutes within its
  /// budget.
  static constexpr double maxDividendWeight = 8;
  /// Stands for the top of a 64-bit range, which bounded parameters never
  /// reach.
  static constexpr int64_t unlimited = int64_t{1} << 60;

  /// A polynomial that must lie in `[min, max]`.
  struct Need {
    Polynomial value;
    int64_t min;
    int64_t max;

    bool operator==(const Need &) const = default;
  };
  struct Form {
    Polynomial value;
    /// Whether the polynomial is the signed or the unsigned value, given the
    /// needs.
    bool isSigned = true;
    bool isUnsigned = false;
    SmallVector<Need, 0> needs;

    void inherit(const Form &operand);
  };
  struct Test {
    isl::set holds;
    /// The compared values, with their needs.
    SmallVector<Form, 2> operands;
  };

  Form evaluate(Value value);
  Form evaluateAs(Value value, bool isSigned);
  std::optional<Form> wrap(Form form, unsigned width, bool isSigned);
  std::optional<Form> evaluateLinear(Operation *op);
  std::optional<Form> evaluateArithmetic(Operation *op);
  std::optional<Form> evaluateCast(Operation *op);
  std::optional<Form> evaluatePiecewise(Operation *op);
  std::optional<Form> evaluateExtremum(Operation *op, bool isSigned,
                                       bool isMin);
  std::optional<Form> evaluateQuotient(Operation *op, bool isSigned,
                                       int64_t divisor, bool isRemainder,
                                       bool roundsDown);
  std::optional<Form> evaluateRemainder(Operation *op, bool isSigned,
                                        bool isModulo = false);
  std::optional<Form> evaluateMask(Operation *op);
  std::optional<Form> evaluateSelect(Value choice, SmallVector<Form> operands);
  Form derive(const isl::pw_aff &function, ArrayRef<Form> operands,
              bool isSigned);
  Form getUnknown(unsigned width, bool isSigned);

  std::optional<Test> test(Value condition);
  std::optional<Test> testComparison(Operation *op);
  std::optional<Test> testConnective(Operation *op);

  /// Adds `needs` to the guard, unless one could never hold.
  bool require(ArrayRef<Need> needs);
  RangeCheck getRangeCheck(const Need &need);

  Symbols &symbols;
  const Invariance &invariance;
  Guard &guard;
  DenseMap<Value, Form> forms;
  DenseMap<Value, std::optional<Test>> tests;
  /// The domain of the current query, and how deeply it has recursed.
  isl::set domain;
  unsigned depth = 0;
  bool wantsRelation = false;
};

} // namespace mlir::nu

#endif // NU_LIB_ANALYSIS_INTEGERS_H
