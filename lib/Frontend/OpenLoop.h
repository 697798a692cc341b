//===- OpenLoop.h - A loop whose form is yet to be chosen -----------------===//

#ifndef NU_FRONTEND_OPENLOOP_H
#define NU_FRONTEND_OPENLOOP_H

#include "Variables.h"

namespace mlir::nu::raising {

/// Runs `test`, and if `proceed` holds runs `body` and starts again. The body
/// may use the values of the test. A loop that does not leave at its top is all
/// test.
struct OpenLoop {
  explicit OpenLoop(Location loc) : loc(loc) {}

  Location loc;
  /// Its arguments are the values that the loop carries.
  Block test;
  Block body;
  Value proceed;
  /// For each carried value: the user's name, its first value and its next.
  SmallVector<std::string> names;
  SmallVector<Value> inits;
  SmallVector<Value> nexts;
  /// What the code after the loop needs from the last run of the test.
  SmallVector<Value> results;
  /// Set by `buildCountedLoop`.
  DoOp counted;
};

/// Builds `loop` as a `nu.do` if it counts towards an invariant bound, and
/// returns its results. Values that advance with the index become functions of
/// it, and other carried values are added to `variables`. What must hold for
/// the count to be right is stated with `nu.require`.
FailureOr<SmallVector<Value>>
buildCountedLoop(OpBuilder &builder, OpenLoop &loop,
                 SmallVectorImpl<Variable> &variables);

/// If running the last iteration alone leaves in an integer what the whole loop
/// would, as in the index of an inner loop, the operations that compute it.
/// They may use the carried values that have a step.
std::optional<SmallVector<Operation *>>
findLastValue(OpenLoop &loop, unsigned carried,
              function_ref<bool(unsigned)> hasStep);

/// Builds `loop` as an `scf.while`, and returns its results.
SmallVector<Value> buildWhileLoop(OpBuilder &builder, OpenLoop &loop);

} // namespace mlir::nu::raising

#endif // NU_FRONTEND_OPENLOOP_H
