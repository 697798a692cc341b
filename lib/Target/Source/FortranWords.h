//===- FortranWords.h - How Fortran spells operators, and the names it has ===//

#ifndef NU_LIB_TARGET_SOURCE_FORTRANWORDS_H
#define NU_LIB_TARGET_SOURCE_FORTRANWORDS_H

#include "Printer.h"

namespace mlir::nu::source::fortran {

extern const ArrayRef<Spelling> spellings;
extern const ArrayRef<Helper> helpers;

/// The names that the printed text uses, with spaces between them.
extern const StringRef reserved;

/// Fortran reserves no word, but compilers warn of a procedure with one of
/// these names.
extern const StringRef intrinsics;

} // namespace mlir::nu::source::fortran

#endif // NU_LIB_TARGET_SOURCE_FORTRANWORDS_H
