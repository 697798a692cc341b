//===- GuardOps.h - What guards ask and tell the runtime ------------------===//

#ifndef NU_DIALECT_GUARDOPS_H
#define NU_DIALECT_GUARDOPS_H

#include "Nu/Dialect/NuOps.h"

#define GET_OP_CLASSES
#include "Nu/Dialect/GuardOps.h.inc"

namespace mlir::nu {

/// On a view of scheduled code: the guard lets its base equal another.
constexpr StringLiteral sharedAttrName = "nu.shared";

inline bool mayBeShared(Value base) {
  return llvm::any_of(base.getUsers(), [](Operation *user) {
    return user->hasAttr(sharedAttrName);
  });
}

/// On a region that calls have been moved across: which argument of its
/// function lists their effects.
constexpr StringLiteral movedCallsAttrName = "nu.moved_calls";

/// On the pass that finds the bounds of subscripts.
constexpr StringLiteral inspectionAttrName = "nu.inspection";

} // namespace mlir::nu

#endif // NU_DIALECT_GUARDOPS_H
