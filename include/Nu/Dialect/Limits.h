//===- Limits.h - The largest nest that Nu transforms ---------------------===//
//
// Larger ones are refused before any costly work. docs/Support.md states these.
//
//===----------------------------------------------------------------------===//

#ifndef NU_DIALECT_LIMITS_H
#define NU_DIALECT_LIMITS_H

#include <cstddef>

namespace mlir::nu {

constexpr size_t maxLoopDepth = 10;
/// Instructions of LLVM's before raising, and operations after it.
constexpr size_t maxNestOperations = 5000;
constexpr size_t maxStatements = 64;

} // namespace mlir::nu

#endif // NU_DIALECT_LIMITS_H
