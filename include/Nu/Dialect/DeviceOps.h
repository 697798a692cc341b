//===- DeviceOps.h - Kernels and their data -------------------------------===//

#ifndef NU_DIALECT_DEVICEOPS_H
#define NU_DIALECT_DEVICEOPS_H

#include "Nu/Dialect/NuOps.h"

#define GET_OP_CLASSES
#include "Nu/Dialect/DeviceOps.h.inc"

namespace mlir::nu {

constexpr size_t maxGridRank = 3;
/// No device takes more work-items in a group.
constexpr int64_t maxGroupSize = 1024;
/// The work-group memory that GPUs give without being asked for more.
constexpr int64_t maxGroupBytes = 48 << 10;

inline Type getGroupMemoryType(MLIRContext *context) {
  return LLVM::LLVMPointerType::get(context, /*addressSpace=*/3);
}

/// What is wrong with these sizes of a group, if anything.
std::optional<std::string> checkGroupSizes(ArrayRef<int64_t> sizes);

/// Announces host code that may read any memory, and writes none.
void announceReadsAnywhere(ImplicitLocOpBuilder &builder);

/// A function of `<math.h>` that kernels may call.
struct MathFunction {
  /// That of its form for `double`.
  StringRef name;
  /// Whether every device has it, with the host's bits. The others come from
  /// the device's library.
  bool isExact;

  /// The intrinsic of an exact one, without the suffix for its type.
  std::string getIntrinsic() const;
};

/// The function that `op` calls or amounts to, if kernels may call it.
std::optional<MathFunction> findMathFunction(Operation *op);
std::optional<MathFunction> findMathFunction(StringRef name, size_t arguments);

} // namespace mlir::nu

#endif // NU_DIALECT_DEVICEOPS_H
