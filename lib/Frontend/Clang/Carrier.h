//===- Carrier.h - A directive in clang's syntax tree ---------------------===//
//
// A plugin cannot add statements to clang's parser. So `#pragma nu tile(B, 8)`
// is handed to it as a carrier:
//
//   switch ((void)"#pragma nu tile", (void)+(B), (void)+(8), 0) default:
//
// That takes the statement under it as a braceless `if` would, but leaves an
// `else` alone, and clang parses and instantiates the arguments.
//
//===----------------------------------------------------------------------===//

#ifndef NU_FRONTEND_CLANG_CARRIER_H
#define NU_FRONTEND_CLANG_CARRIER_H

#include "clang/Basic/SourceLocation.h"
#include "llvm/Support/LogicalResult.h"

namespace clang {
class ASTContext;
class Expr;
class Stmt;
class SwitchStmt;
} // namespace clang

namespace clang::nu {

constexpr llvm::StringLiteral carrierPrefix = "#pragma nu ";

/// `inline` before calls is an `annotate` attribute instead, since it may stand
/// before a declaration. Its text is this, and then the names of any callees.
constexpr llvm::StringLiteral inlineAnnotation = "#pragma nu inline";

struct Carrier {
  /// The directive that `statement` carries, if any.
  static std::optional<Carrier> read(Stmt *statement);

  /// Evaluates the constants and checks them, or reports what is wrong.
  llvm::LogicalResult check(ASTContext &context);

  /// The statement under the directive.
  Stmt *&getBody();
  /// Leaves a `switch` that only runs its body.
  void defuse();

  SwitchStmt *statement;
  SourceLocation loc;
  /// The directive and its names, between spaces, and the same apart.
  StringRef text;
  StringRef name;
  SmallVector<StringRef> names;
  /// `check` moves the constants among the values to the numbers.
  SmallVector<Expr *> values;
  SmallVector<int64_t> numbers;
};

std::string describeMisplaced(StringRef directive);

} // namespace clang::nu

#endif // NU_FRONTEND_CLANG_CARRIER_H
