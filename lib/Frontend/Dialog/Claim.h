//===- Claim.h - What a user can be asked to vouch for --------------------===//

#ifndef NU_LIB_FRONTEND_DIALOG_CLAIM_H
#define NU_LIB_FRONTEND_DIALOG_CLAIM_H

#include "Nu/Dialect/Directives.h"

#include "llvm/ADT/SmallVector.h"

namespace llvm::nu {

/// A fact or a permission, in the names of the source.
struct Claim {
  /// As in a directive: `assume(k >= n)`, `assume(distinct(p))`, `reduce(s)`.
  static std::optional<Claim> parse(StringRef text);
  std::string toString() const;

  /// One sentence that "yes" or "no" answers.
  std::string getQuestion() const;
  /// What a wrong "yes" would lead to.
  StringRef getRisk() const;

  bool operator==(const Claim &) const = default;

  /// Nothing for the permission to reorder a sum.
  std::optional<mlir::nu::Fact> fact;
  SmallVector<std::string, 2> names;
  /// A condition is `sum(factors[i] * names[i]) + constant >= 0`.
  SmallVector<int64_t, 2> factors;
  int64_t constant = 0;
};

/// Empty for a condition.
StringRef getFactName(mlir::nu::Fact fact);

/// "'a', 'b' and 'c'". There must be at least one.
std::string listNames(ArrayRef<StringRef> names);

} // namespace llvm::nu

#endif // NU_LIB_FRONTEND_DIALOG_CLAIM_H
