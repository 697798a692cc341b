//===- MarkFortran.h - `!$nu` lines become calls of markers ---------------===//

#ifndef NU_TOOLS_NU_CC_MARKFORTRAN_H
#define NU_TOOLS_NU_CC_MARKFORTRAN_H

#include "FortranStatements.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <optional>

namespace llvm::nu {

/// Given the name in an include line, returns the path of a marked copy of that
/// file if it needs one.
using IncludeMarker = function_ref<std::optional<std::string>(StringRef)>;

/// `source` with markers for its directives, and `#line`s that keep the rest in
/// its place in `path`. Nothing if it needs no change. A faulty directive
/// becomes an `#error`, which counts only if the preprocessor reaches it.
std::optional<std::string> markFortran(StringRef source, StringRef path,
                                       SourceForm form,
                                       IncludeMarker markInclude);

} // namespace llvm::nu

#endif // NU_TOOLS_NU_CC_MARKFORTRAN_H
