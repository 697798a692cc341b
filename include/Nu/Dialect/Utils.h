//===- Utils.h - Helpers for code that rewrites the dialect ---------------===//

#ifndef NU_DIALECT_UTILS_H
#define NU_DIALECT_UTILS_H

#include "Nu/Dialect/NuOps.h"

namespace mlir::nu {

/// The operations of type `OpT` under `root`, inner ones first.
template <typename OpT>
SmallVector<OpT> collect(Operation *root) {
  SmallVector<OpT> ops;
  root->walk([&](OpT op) { ops.push_back(op); });
  return ops;
}

/// Whether `root` is, or holds, one of `Ops`.
template <typename... Ops>
bool contains(Operation *root) {
  return root
      ->walk([](Operation *op) {
        return isa<Ops...>(op) ? WalkResult::interrupt()
                               : WalkResult::advance();
      })
      .wasInterrupted();
}

/// Views with different results here never overlap in a guarded run.
inline Value getStorage(Value view) {
  auto op = view.getDefiningOp<ViewOp>();
  return op ? op.getBase() : view;
}

/// Replaces the levels of `nest` after the first by nests of depth one.
void splitLevels(DoOp nest);

/// Emits an error for the first directive in `root`, so that none is dropped.
LogicalResult checkNoDirectivesLeft(Operation *root);

/// Whether `call` is `rint` or `nearbyint`, which machines do in one
/// instruction.
bool roundsToInteger(LibmOp call);

/// Makes an integer sum, difference or product wrap around.
void allowOverflow(Operation *op);

/// Allocates a `type` at the start of `block`.
Value createAlloca(Block &block, Location loc, Type type, unsigned alignment);

/// The entry block of the function that holds `op`.
Block &getEntryBlock(Operation *op);

/// Replaces `local` with a view of an `llvm.alloca`.
ViewOp placeOnStack(LocalOp local);

} // namespace mlir::nu

#endif // NU_DIALECT_UTILS_H
