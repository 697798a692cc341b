//===- Conditions.h - When a check can fail -------------------------------===//

#ifndef NU_LIB_CONVERSION_IMPORTLOOPS_CONDITIONS_H
#define NU_LIB_CONVERSION_IMPORTLOOPS_CONDITIONS_H

#include "Nu/Analysis/Isl.h"
#include "Nu/Dialect/NuOps.h"

#include "mlir/IR/IRMapping.h"

namespace mlir::nu {

/// Decides, in front of a loop or at the start of a function, whether the
/// conditions inside it will hold. Loop indices are eliminated with isl. The
/// values that do not change within the scope are the parameters.
class Conditions {
public:
  explicit Conditions(Operation *scope);

  struct Failure {
    /// A superset of the parameters for which the condition is ever false.
    isl::set parameters;
    /// Whether it fails for all the parameters that reach it, or depends on
    /// data.
    bool isHopeless;
  };
  Failure findFailure(Value condition, Operation *user);

  /// Emits a test that is true only if the parameters are in none of `sets`.
  Value emitAvoids(ImplicitLocOpBuilder &builder, ArrayRef<isl::set> sets);

private:
  struct Integer {
    isl::pw_aff function;
    /// A bound on its size, which shows that it does not wrap.
    double magnitude;
  };

  bool isInvariant(Value value);
  isl::pw_aff addSymbol(Value value);
  std::optional<Integer> evaluate(Value value);
  std::optional<Integer> evaluateLinear(Operation *op);
  std::optional<Integer> evaluatePiecewise(Operation *op);
  std::optional<Integer> evaluateIndex(BlockArgument index);
  /// A superset of the points where `condition` is `truth`.
  isl::set mayBe(Value condition, bool truth);
  isl::set mayCompare(Operation *comparison, bool truth);
  isl::set getDomain(Block *block);
  isl::set eliminateIndices(isl::set set);

  Value emitInvariant(ImplicitLocOpBuilder &builder, Value value);
  Value emitFunction(ImplicitLocOpBuilder &builder, const isl::aff &function);
  Value emitContains(ImplicitLocOpBuilder &builder,
                     const isl::basic_set &piece);

  Operation *scope;
  IslContext isl;
  isl::set universe;
  DenseMap<Value, bool> invariance;
  DenseMap<Value, std::optional<Integer>> integers;
  DenseMap<Value, isl::set> truths[2];
  DenseMap<Block *, isl::set> domains;
  /// The parameters that are only right if they are small.
  SetVector<Value> bounded;
  IRMapping emitted;
  unsigned depth = 0;
};

} // namespace mlir::nu

#endif // NU_LIB_CONVERSION_IMPORTLOOPS_CONDITIONS_H
