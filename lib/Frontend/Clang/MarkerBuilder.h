//===- MarkerBuilder.h - Calls of markers, as syntax trees ----------------===//

#ifndef NU_FRONTEND_CLANG_MARKERBUILDER_H
#define NU_FRONTEND_CLANG_MARKERBUILDER_H

#include "Carrier.h"

#include "clang/AST/Stmt.h"
#include "llvm/ADT/StringMap.h"

namespace clang {
class FunctionDecl;
} // namespace clang

namespace clang::nu {

class MarkerBuilder {
public:
  explicit MarkerBuilder(ASTContext &context) : context(context) {}

  /// Adds to `calls` those of `marker` that stand for a checked `carrier`.
  void buildDirective(StringRef marker, const Carrier &carrier,
                      SmallVectorImpl<Stmt *> &calls);
  Stmt *buildEnd(SourceLocation loc);
  bool isMarker(const Stmt *statement) const {
    return markers.contains(statement);
  }

  /// `statements` in braces, in the place of `original`.
  Stmt *buildBlock(ArrayRef<Stmt *> statements, const Stmt &original);

  /// Puts cut `number` after that many statements of `block`, or reports that
  /// `carrier` leaves none behind it in `what`.
  void insertCut(Stmt *&block, int64_t number, const Carrier &carrier,
                 StringRef what);

  /// Puts an unnumbered cut between any two statements within `parent`.
  void separateStatements(Stmt &parent);

  Stmt *buildCall(StringRef marker, ArrayRef<Expr *> arguments,
                  SourceLocation loc);
  Expr *buildNumber(int64_t number, SourceLocation loc);
  Expr *buildString(StringRef text, SourceLocation loc);
  Expr *buildAddress(Expr *variable);
  /// The value of `expression`, as a number of `type` unless that is its own.
  Expr *buildValue(Expr *expression, QualType type);

private:
  FunctionDecl *getFunction(StringRef marker);

  ASTContext &context;
  llvm::StringMap<FunctionDecl *> functions;
  llvm::DenseSet<const Stmt *> markers;
};

/// The operands of `a && b && c`, which would otherwise become branches.
SmallVector<Expr *> splitConjunction(Expr *condition);

/// The statements of a block, or else `body` itself.
MutableArrayRef<Stmt *> getStatements(Stmt *&body);

} // namespace clang::nu

#endif // NU_FRONTEND_CLANG_MARKERBUILDER_H
