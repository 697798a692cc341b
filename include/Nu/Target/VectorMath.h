//===- VectorMath.h - Calls of the C library's vector functions -----------===//

#ifndef NU_TARGET_VECTORMATH_H
#define NU_TARGET_VECTORMATH_H

#include <cstdint>

namespace llvm {
class Function;
} // namespace llvm

namespace mlir::nu {

/// Hands the vectors of `exp`, `log`, `pow`, `sin` and `cos` to glibc's
/// libmvec, where their fast-math flags allow approximations. `-lm` links it.
void useVectorMath(llvm::Function &function, int64_t vectorBytes);

} // namespace mlir::nu

#endif // NU_TARGET_VECTORMATH_H
