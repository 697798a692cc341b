//===- DirectiveSource.h - Users' directives in one context ---------------===//

#ifndef NU_DIALECT_DIRECTIVESOURCE_H
#define NU_DIALECT_DIRECTIVESOURCE_H

#include "Nu/Dialect/Directives.h"

#include "mlir/IR/DialectInterface.h"

namespace mlir::nu {

/// Added to the `nu` dialect, it lets `nu.directive` name more directives.
class DirectiveSource : public DialectInterface::Base<DirectiveSource> {
public:
  explicit DirectiveSource(Dialect *dialect) : Base(dialect) {}

  /// Null if there is none of that name.
  virtual const DirectiveInfo *find(StringRef name) const = 0;
};

} // namespace mlir::nu

#endif // NU_DIALECT_DIRECTIVESOURCE_H
