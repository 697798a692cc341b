//===- Grids.h - The two ways to lower a grid -----------------------------===//

#ifndef NU_LIB_CONVERSION_NUTOGPU_GRIDS_H
#define NU_LIB_CONVERSION_NUTOGPU_GRIDS_H

#include "Nu/Dialect/DeviceOps.h"

namespace mlir::nu {

/// Replaces `grid` with a parallel nest.
void runOnThreads(GridOp grid);

template <typename Op>
SmallVector<Op> findAnnouncements(GridOp grid, Value base) {
  return llvm::filter_to_vector(grid.getBody()->getOps<Op>(),
                                [&](Op op) { return op.getBase() == base; });
}

/// The host's values that a kernel takes, in the order of its parameters.
struct KernelArguments {
  SmallVector<Value> bases;
  SmallVector<Value> scalars;
  /// Whether a buffer with `NuBufferErrors` follows the bases.
  bool setsErrno = false;
};

/// Copies the body of `grid` into a new `gpu.func` at the end of the module's
/// kernels, with the parameters that runtime/Device/Abi.h lays down. Each
/// scalar takes 64 bits. Fails after an error.
FailureOr<KernelArguments> outlineKernel(GridOp grid);

/// Whether `root` has a call that may set `errno`.
bool maySetErrno(Operation *root);
/// Has such calls in the body of a kernel report to the word at `errors`.
void reportErrors(Block &body, Value errors);

/// The 64 bits that a kernel receives for `scalar`.
Value packScalar(ImplicitLocOpBuilder &builder, Value scalar);

} // namespace mlir::nu

#endif // NU_LIB_CONVERSION_NUTOGPU_GRIDS_H
