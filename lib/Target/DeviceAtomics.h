//===- DeviceAtomics.h - Atomic updates that a back end lacks -------------===//

#ifndef NU_LIB_TARGET_DEVICEATOMICS_H
#define NU_LIB_TARGET_DEVICEATOMICS_H

#include "llvm/IR/Instructions.h"

namespace llvm::nu {

/// Rewrites an update of a real number, or of fewer than 32 bits, as a loop
/// that compares and exchanges an integer word.
void expandToWords(AtomicRMWInst &update);

/// For a device whose atomic sum of floats flushes subnormal numbers: takes
/// that loop where the term is so small that they can matter.
void keepSubnormals(AtomicRMWInst &update);

} // namespace llvm::nu

#endif // NU_LIB_TARGET_DEVICEATOMICS_H
