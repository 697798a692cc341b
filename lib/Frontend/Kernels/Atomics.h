//===- Atomics.h - Atomic updates, and bounds on their subscripts ---------===//

#ifndef NU_LIB_FRONTEND_KERNELS_ATOMICS_H
#define NU_LIB_FRONTEND_KERNELS_ATOMICS_H

#include "Utils.h"

namespace llvm::nu {

/// Replaces the calls of `markers::atomic` with `atomicrmw`.
void lowerAtomics(Module &module, Refusals &refusals);

/// Clamps the subscripts that depend on data to what is known of them, so that
/// the model of a nest sees their bounds: `markers::assume`, and for an atomic
/// update the size of its array.
void boundSubscripts(Function &function);

} // namespace llvm::nu

#endif // NU_LIB_FRONTEND_KERNELS_ATOMICS_H
