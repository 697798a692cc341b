//===- RareCalls.h - Calls that only unusual data leads to ----------------===//

#ifndef NU_DIALECT_RARECALLS_H
#define NU_DIALECT_RARECALLS_H

#include "llvm/ADT/StringRef.h"

namespace mlir::nu {

/// A front end starts the name of a function with this if the condition around
/// its `nu.libm` is almost never taken, so that the call costs nothing.
constexpr llvm::StringLiteral rareCalleePrefix = "nu.rare.";

} // namespace mlir::nu

#endif // NU_DIALECT_RARECALLS_H
