//===- Speculation.h - Operations that run whether or not they count ------===//

#ifndef NU_LIB_TARGET_SOURCE_SPECULATION_H
#define NU_LIB_TARGET_SOURCE_SPECULATION_H

#include "mlir/IR/Operation.h"

namespace mlir::nu::source {

/// The operations in `root` whose results a choice or a mask may discard. LLVM
/// lets those overflow and shift too far, which C and Fortran do not.
DenseSet<Operation *> findSpeculated(Operation *root);

} // namespace mlir::nu::source

#endif // NU_LIB_TARGET_SOURCE_SPECULATION_H
