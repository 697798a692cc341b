//===- Dispatch.h - Calls a compiled nest in place of its loops -----------===//

#ifndef NU_FRONTEND_DISPATCH_H
#define NU_FRONTEND_DISPATCH_H

#include "Raise.h"

namespace llvm::nu {

/// Declares the function that `raised` will be lowered to, and turns the
/// candidate into `if (!function(arguments)) original loops`. Keeps the
/// analyses of the prepared function valid.
Function &insertDispatch(Candidate &candidate, Preamble &preamble,
                         const mlir::nu::raising::RaisedCandidate &raised);

/// Whether `inst` is the call of such a function.
bool isDispatch(const Instruction &inst);

/// Whether `inst` is that, or another call that Nu has added. What it does to
/// the program's memory, the original loops would do too.
bool isNusOwnCall(const Instruction &inst);

} // namespace llvm::nu

#endif // NU_FRONTEND_DISPATCH_H
