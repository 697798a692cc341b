//===- Spelling.h - Values and elements as the user would write them ------===//

#ifndef NU_ANALYSIS_SPELLING_H
#define NU_ANALYSIS_SPELLING_H

#include "mlir/IR/Value.h"

#include <string>

namespace mlir::nu {

/// The name of `value`, or else its expression in C, in brackets if it has an
/// operator. A part that has neither is `?`.
std::string spell(Value value);

/// The element that a `nu.load` or `nu.store` touches, such as `a[i][n - j]`.
std::string spellElement(Operation *access);

/// The lower bounds of the array of a `nu.load` or `nu.store`, if it is
/// Fortran's. `access` may be null.
std::optional<ArrayRef<int64_t>> findLowerBounds(Operation *access);

/// Whether `value` is the length of a dimension of a Fortran array.
bool isExtent(Value value);

/// `a(i, j)`.
std::string spellFortranElement(StringRef array,
                                ArrayRef<std::string> subscripts);

} // namespace mlir::nu

#endif // NU_ANALYSIS_SPELLING_H
