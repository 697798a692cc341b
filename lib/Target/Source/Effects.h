//===- Effects.h - Which statements may change places ---------------------===//

#ifndef NU_LIB_TARGET_SOURCE_EFFECTS_H
#define NU_LIB_TARGET_SOURCE_EFFECTS_H

#include "Expressions.h"

namespace mlir::nu::source {

/// Whether `expr` calls a function that is not pure, or reads a volatile cell.
bool hasEffects(const Expr *expr);

/// Whether `expr` calls a function for which no machine has vectors.
bool hasSlowCall(const Expr *expr);

/// Whether running `statement` may change the value of `expr`.
bool mayChange(const Statement &statement, const Expr *expr);

/// The cells between the element that one lane touches and that of the next, if
/// that is a constant.
std::optional<Wide> findSlope(const Expr *element);

/// Whether no lane of `read` depends on what another lane of `statement`
/// writes. `read` may also be the target of another statement.
bool staysInLane(Expressions &exprs, const Statement &statement,
                 const Expr *read);

} // namespace mlir::nu::source

#endif // NU_LIB_TARGET_SOURCE_EFFECTS_H
