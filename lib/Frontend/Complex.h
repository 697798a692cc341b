//===- Complex.h - Complex numbers become pairs of reals ------------------===//

#ifndef NU_LIB_FRONTEND_COMPLEX_H
#define NU_LIB_FRONTEND_COMPLEX_H

#include "llvm/IR/InstrTypes.h"

namespace llvm::nu {

/// Whether `call` asks the compiler's library for a complex product or
/// quotient, or in Fortran for a function such as `sqrt`.
bool isComplexArithmetic(const CallBase &call);

/// Gives each part of a complex number its own load, store, phi and call.
void splitComplexNumbers(Function &function);

/// Erases the functions that `splitComplexNumbers` added, if nothing calls
/// them.
void eraseUnusedComplexParts(Module &module);

} // namespace llvm::nu

#endif // NU_LIB_FRONTEND_COMPLEX_H
