//===- Aliases.h - What a kernel's pointers may reach ---------------------===//

#ifndef NU_LIB_FRONTEND_KERNELS_ALIASES_H
#define NU_LIB_FRONTEND_KERNELS_ALIASES_H

#include "Kernel.h"

namespace llvm::nu {

/// Whether the host's `pointer` may point into `variable`, a global or a local.
bool mayPointInto(Value *pointer, Value *variable);

/// Bytes that a kernel writes, from one of the host's pointers.
struct Stretch {
  Value *base;
  int64_t offset, bytes;
  /// Whether an array of unknown length starts with them.
  bool isOpen;
  Instruction *store;
};

SmallVector<Stretch> findWrittenStretches(const Kernel &kernel);

/// Makes sure that the kernel leaves alone what the host has loaded for it: by
/// a refusal if the addresses are known, and otherwise by a check at the
/// launch.
LogicalResult requireUnwritten(const Kernel &kernel, Refusals &refusals);

/// Refuses a pointer that leads past the copies of a `local` or `private`
/// variable, to the host's own.
LogicalResult checkMemoryClasses(const Kernel &kernel, Refusals &refusals);

} // namespace llvm::nu

#endif // NU_LIB_FRONTEND_KERNELS_ALIASES_H
