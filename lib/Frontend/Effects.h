//===- Effects.h - What instructions do besides computing -----------------===//

#ifndef NU_FRONTEND_EFFECTS_H
#define NU_FRONTEND_EFFECTS_H

#include "llvm/Analysis/AliasAnalysis.h"

namespace llvm::nu {

/// Whether `inst` only informs the optimiser or Nu, and computes nothing.
bool isHint(const Instruction &inst);

/// Whether `call` is to a plain function from numbers to a number.
bool takesNumbers(const CallBase &call);

/// Whether `call` is to a function from numbers to a number whose only effect
/// may be to set `errno`: a library's, or one that is assumed pure.
bool isMathCall(const CallBase &call);

/// Whether `inst` is a call whose effects Nu cannot model.
bool isOpaqueCall(const Instruction &inst);

/// For what Nu adds around its nests, if that needs nothing back from a device.
void markHarmless(Instruction &inst);
bool isHarmless(const Instruction &inst);

/// Whether `pointer` is the address of `errno`.
bool isErrno(const Value *pointer);

/// Whether `inst` names a thread-local variable.
bool usesThreadLocal(const Instruction &inst);

/// The instructions in `blocks` that may overwrite what `load` reads.
SmallVector<Instruction *>
findClobbers(LoadInst &load, ArrayRef<BasicBlock *> blocks, AAResults &aliases);

} // namespace llvm::nu

#endif // NU_FRONTEND_EFFECTS_H
