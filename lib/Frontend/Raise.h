//===- Raise.h - Turns a candidate into a function of the nu dialect ------===//

#ifndef NU_FRONTEND_RAISE_H
#define NU_FRONTEND_RAISE_H

#include "Preamble.h"
#include "RowLookups.h"

#include "Nu/Dialect/NuOps.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

#include <variant>

namespace mlir::nu::raising {

/// Marks a `nu.local` that stands for a `malloc`, and whose shape means
/// nothing. Scheduled code that still has it is of no use.
constexpr StringLiteral unsizedAttrName = "nu.unsized";

/// A value of the candidate that the code after it uses. For a pointer, what
/// comes back is its distance in bytes from `base`.
struct LiveOut {
  llvm::Instruction *value;
  llvm::Value *base = nullptr;
};

/// A function with views at its top, one `nu.region`, and `return false`.
struct RaisedCandidate {
  OwningOpRef<func::FuncOp> function;
  RegionOp region;
  /// What to pass for each argument, available at the end of the preamble. A
  /// null entry is a slot of 8 bytes that the function writes.
  SmallVector<llvm::Value *> arguments;
  /// What the first slots hold afterwards.
  SmallVector<LiveOut> liveOuts;
  /// Arrays whose lifetime starts or ends in the candidate, but which are
  /// passed to the function all the same.
  SmallVector<llvm::AllocaInst *> sharedArrays;
  /// Each base with each type that it is accessed as.
  SmallVector<llvm::MemoryLocation, 0> accessed;
  RowTables rowTables;
  /// Whether the region holds a directive that has anything to do.
  bool isDirected = false;
};

std::variant<RaisedCandidate, llvm::nu::Obstacle>
raise(llvm::nu::Candidate &candidate, llvm::nu::Preamble &preamble,
      MLIRContext &context);

/// Whether `type` is an integer of a width that can be raised.
bool isPlainInteger(const llvm::Type *type);

Location getLocation(const llvm::DebugLoc &loc, MLIRContext &context);

} // namespace mlir::nu::raising

#endif // NU_FRONTEND_RAISE_H
