//===- VectorMath.h - Calls of the C library's vector functions -----------===//

#ifndef NU_TARGET_VECTORMATH_H
#define NU_TARGET_VECTORMATH_H

#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/PassManager.h"

namespace mlir::nu {

/// On a function whose vector loops may use the library, with or without fast
/// math. Code that is outlined from it must inherit this.
constexpr llvm::StringLiteral vectorMathAttribute = "nu-vector-math";

/// Gives that attribute to every function.
struct AllowVectorMathPass : llvm::PassInfoMixin<AllowVectorMathPass> {
  llvm::PreservedAnalyses run(llvm::Module &module,
                              llvm::ModuleAnalysisManager &);
  static bool isRequired() { return true; }
};

/// The intrinsic whose vectors may stand for `call`, because `useVectorMath`
/// hands them to the library. `not_intrinsic` if there is none.
llvm::Intrinsic::ID getVectorMathIntrinsic(const llvm::CallBase &call);

/// Hands vectors of `exp`, `pow` and their kin to glibc's libmvec, where the
/// attribute or fast-math flags allow it. `-lm` links it.
void useVectorMath(llvm::Function &function, int64_t vectorBytes);

} // namespace mlir::nu

#endif // NU_TARGET_VECTORMATH_H
