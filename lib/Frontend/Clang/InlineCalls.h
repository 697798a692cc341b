//===- InlineCalls.h - `#pragma nu inline` before calls -------------------===//

#ifndef NU_FRONTEND_CLANG_INLINECALLS_H
#define NU_FRONTEND_CLANG_INLINECALLS_H

#include "MarkerBuilder.h"

#include "clang/AST/Expr.h"

namespace clang::nu {

/// Gives the statements under `#pragma nu inline` clang's `always_inline`,
/// which holds at any level, and checks that it can be honoured. With the names
/// of callees, the directive becomes markers.
class CallInliner {
public:
  CallInliner(ASTContext &context, MarkerBuilder &builder)
      : context(context), builder(builder) {}

  /// Does nothing unless the pragma stands before `statement`.
  void rewrite(Stmt *&statement);
  /// Does only the part of that for named callees, in a block too.
  void markNamed(Stmt *&statement);
  /// Reports the pragma if it is still on `declaration`.
  void rejectStray(Decl &declaration);
  /// To be called once all functions have been defined.
  void checkCallees();

private:
  SmallVector<Stmt *> enclose(Stmt *statement);

  ASTContext &context;
  MarkerBuilder &builder;
  int64_t regions = 0;
  SmallVector<const CallExpr *> calls;
};

} // namespace clang::nu

#endif // NU_FRONTEND_CLANG_INLINECALLS_H
