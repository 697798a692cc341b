//===- AtomicUpdate.h - The statements that `atomic` takes ----------------===//

#ifndef NU_LIB_FRONTEND_CLANG_ATOMICUPDATE_H
#define NU_LIB_FRONTEND_CLANG_ATOMICUPDATE_H

#include "clang/AST/Expr.h"

namespace clang::nu {

/// `cell = cell op operand`.
struct AtomicUpdate {
  /// As `atomicrmw` spells it.
  std::string operation;
  Expr *cell;
  /// Null for `++` and `--`.
  Expr *operand;
};

/// Takes `statement` apart, or reports at `loc` why it cannot be atomic.
std::optional<AtomicUpdate>
readAtomicUpdate(Stmt &statement, SourceLocation loc, ASTContext &context);

} // namespace clang::nu

#endif // NU_LIB_FRONTEND_CLANG_ATOMICUPDATE_H
