//===- ExpandBits.h - Operations on bits that not every target has --------===//

#ifndef NU_LIB_FRONTEND_EXPANDBITS_H
#define NU_LIB_FRONTEND_EXPANDBITS_H

#include "llvm/IR/Function.h"

namespace llvm::nu {

/// Writes rotations, reversals of bytes or bits, and unsigned saturating sums
/// with the plain operations that source and circuits have.
void expandBitOperations(Function &function);

} // namespace llvm::nu

#endif // NU_LIB_FRONTEND_EXPANDBITS_H
