//===- FusedLoops.h - How many loops `fuse` takes -------------------------===//

#ifndef NU_DIALECT_FUSEDLOOPS_H
#define NU_DIALECT_FUSEDLOOPS_H

#include "llvm/ADT/ArrayRef.h"

namespace mlir::nu {

/// For a `fuse` with `numbers`. Its own loop is one of them.
inline int64_t countFusedLoops(llvm::ArrayRef<int64_t> numbers) {
  return numbers.empty() ? 2 : numbers.front();
}

} // namespace mlir::nu

#endif // NU_DIALECT_FUSEDLOOPS_H
