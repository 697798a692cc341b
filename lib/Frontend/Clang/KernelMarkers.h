//===- KernelMarkers.h - The directives of explicit kernels ---------------===//

#ifndef NU_LIB_FRONTEND_CLANG_KERNELMARKERS_H
#define NU_LIB_FRONTEND_CLANG_KERNELMARKERS_H

#include "MarkerBuilder.h"

#include "llvm/ADT/StringSet.h"

namespace clang::nu {

/// Turns the directives that stand before no loop into the calls and
/// annotations of Markers.h.
class KernelMarker {
public:
  KernelMarker(ASTContext &context, MarkerBuilder &builder)
      : context(context), builder(builder) {}

  /// Rewrites the directives on declarations that were written together.
  void markDeclarations(ArrayRef<Decl *> declarations);
  /// Rewrites a condition, or a directive of kernels.
  void markStatement(Carrier &carrier);
  /// Reports the directives among the children of `parent` that cannot be
  /// there.
  void checkChildren(Stmt &parent);
  /// States the sizes that the array parameters of `function` are declared
  /// with.
  void markExtents(FunctionDecl &function);

private:
  using Statements = SmallVector<Stmt *>;

  Statements markAtomic(Carrier &carrier);
  Statements markCall(Carrier &carrier);
  Statements markTeam(Carrier &carrier);
  std::string markDeclaration(Decl &declaration, ArrayRef<StringRef> words,
                              llvm::StringSet<> &found);
  std::string markConfig(Decl &declaration, StringRef option);
  void annotate(Decl &declaration, StringRef text);
  void fail(SourceLocation loc, const Twine &text);

  ASTContext &context;
  MarkerBuilder &builder;
  llvm::StringSet<> options;
};

bool isKernel(const FunctionDecl &function);

} // namespace clang::nu

#endif // NU_LIB_FRONTEND_CLANG_KERNELMARKERS_H
