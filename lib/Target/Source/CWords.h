//===- CWords.h - How C spells operators, and the names it has ------------===//

#ifndef NU_LIB_TARGET_SOURCE_CWORDS_H
#define NU_LIB_TARGET_SOURCE_CWORDS_H

#include "Printer.h"

namespace mlir::nu::source::c {

extern const ArrayRef<Spelling> spellings;
extern const ArrayRef<Helper> helpers;

/// The names that the printed text uses, with spaces between them.
extern const StringRef reserved;

} // namespace mlir::nu::source::c

#endif // NU_LIB_TARGET_SOURCE_CWORDS_H
