//===- DeferWriteBacks.h - Keeps arrays on the device between nests -------===//

#ifndef NU_LIB_FRONTEND_DEFERWRITEBACKS_H
#define NU_LIB_FRONTEND_DEFERWRITEBACKS_H

#include "llvm/ADT/ArrayRef.h"

namespace llvm {
class Function;
class Instruction;
} // namespace llvm

namespace llvm::nu {

/// Moves the write-back that ends each offloaded one of `nests` into its
/// caller, as far on as it can go. So arrays stay on the device from one nest
/// to the next, and around a time loop whatever becomes of their pointers.
void deferWriteBacks(ArrayRef<Function *> nests);

/// Places the write-backs for `launches`, which are calls in `host` that leave
/// their results on the device.
void deferWriteBacksAfter(Function &host, ArrayRef<Instruction *> launches);

} // namespace llvm::nu

#endif // NU_LIB_FRONTEND_DEFERWRITEBACKS_H
