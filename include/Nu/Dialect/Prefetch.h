//===- Prefetch.h - Accesses that ask for later cells early ---------------===//

#ifndef NU_DIALECT_PREFETCH_H
#define NU_DIALECT_PREFETCH_H

#include "llvm/ADT/StringRef.h"

namespace mlir::nu {

/// On a `nu.load` or `nu.store` with one address: how many bytes from it lies a
/// cache line that will be needed soon. That may be outside the array.
constexpr llvm::StringLiteral prefetchAttrName = "nu.prefetch";

} // namespace mlir::nu

#endif // NU_DIALECT_PREFETCH_H
