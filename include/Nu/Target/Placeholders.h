//===- Placeholders.h - Where back ends differ in a kernel ----------------===//

#ifndef NU_TARGET_PLACEHOLDERS_H
#define NU_TARGET_PLACEHOLDERS_H

#include "llvm/ADT/StringRef.h"

namespace mlir::nu {

/// The same numbers on all three back ends. A kernel with work-group memory
/// takes a pointer to it as its last parameter.
constexpr unsigned globalMemorySpace = 1, groupMemorySpace = 3;

} // namespace mlir::nu

namespace mlir::nu::placeholders {

/// Functions from an axis, 0 for x, to an `i64`.
constexpr llvm::StringLiteral groupId = "nu.group_id";
constexpr llvm::StringLiteral localId = "nu.local_id";
/// Waits for the group's work-items, and shows each what the others stored.
constexpr llvm::StringLiteral barrier = "nu.barrier";
/// The library's functions are called as in `nu.math.exp.f32`.
constexpr llvm::StringLiteral mathPrefix = "nu.math.";
/// An attribute of each kernel: how many work-items its groups have.
constexpr llvm::StringLiteral groupItems = "nu.group_items";
/// Another, for messages, such as "heat.c:12".
constexpr llvm::StringLiteral location = "nu.location";

/// An attribute of the kernels that should run 512 work-items on a compute
/// unit.
constexpr llvm::StringLiteral fewRegisters = "nu.few_registers";

} // namespace mlir::nu::placeholders

#endif // NU_TARGET_PLACEHOLDERS_H
