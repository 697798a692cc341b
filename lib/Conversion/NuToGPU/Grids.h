//===- Grids.h - The two ways to lower a grid -----------------------------===//

#ifndef NU_LIB_CONVERSION_NUTOGPU_GRIDS_H
#define NU_LIB_CONVERSION_NUTOGPU_GRIDS_H

#include "Nu/Dialect/DeviceOps.h"

namespace mlir::nu {

/// Replaces `grid` with a parallel nest, for all of its first dimension or for
/// the part from `begin` up to `end`.
void runOnThreads(GridOp grid, Value begin = nullptr, Value end = nullptr);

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
  int64_t groupMemoryBytes = 0;
};

/// What a kernel uses from outside its grid.
class Captures {
public:
  explicit Captures(GridOp grid) : grid(grid) {}

  /// Finds those of `code`, which is a body of the grid, and the extents. Fails
  /// after an error.
  LogicalResult find(Block &code);
  /// The same for a kernel that a rank's threads run.
  LogicalResult findForRanks();
  LogicalResult add(Value value);
  /// Once `values` has the bases, adds the scalars, from their 64 `bits`, and
  /// the copies.
  void map(ImplicitLocOpBuilder &builder, ValueRange bits,
           IRMapping &values) const;

  SetVector<Value, SmallVector<Value>> bases, scalars;
  /// The operations that the kernel repeats, like constants and views.
  SetVector<Operation *> copied;

private:
  GridOp grid;
  /// What a rank computes for itself.
  DenseSet<Operation *> repeated;
};

inline bool isAnnouncement(Operation &op) { return isa<ReadsOp, WritesOp>(op); }

/// Copies the body of `grid` into a new `gpu.func` at the end of the module's
/// kernels, with the parameters that runtime/Device/Abi.h lays down. Each
/// scalar takes 64 bits. Fails after an error.
FailureOr<KernelArguments> outlineKernel(GridOp grid);

/// Copies it into a function of the host instead, with a `NuRankKernel`'s
/// entry. Calls that function for the whole grid at `withoutRanks`.
FailureOr<KernelArguments> outlineForRanks(GridOp grid, OpBuilder withoutRanks);

/// Whether `root` has a call that may set `errno`.
bool maySetErrno(Operation *root);
/// Has such calls in the body of a kernel report to the word at `errors`.
void reportErrors(Block &body, Value errors);

/// The 64 bits that a kernel receives for `scalar`.
Value packScalar(ImplicitLocOpBuilder &builder, Value scalar);
Value unpackScalar(ImplicitLocOpBuilder &builder, Value bits, Type type);

} // namespace mlir::nu

#endif // NU_LIB_CONVERSION_NUTOGPU_GRIDS_H
