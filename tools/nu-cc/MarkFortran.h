//===- MarkFortran.h - `!$nu` lines become calls of markers ---------------===//

#ifndef NU_TOOLS_NU_CC_MARKFORTRAN_H
#define NU_TOOLS_NU_CC_MARKFORTRAN_H

#include "FortranStatements.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <optional>

namespace llvm::nu {

/// What a marked copy has to include in place of a file.
struct Included {
  /// Empty if the name will do.
  std::string path;
  /// Whether that is a marked copy too, and not just the file's absolute path.
  bool isCopy = false;
};

/// Fortran's own `include`, or `#include` with quotes or with angle brackets.
enum class IncludeKind : uint8_t { Fortran, Quoted, Angled };

/// The name is empty if only the preprocessor can tell it.
using IncludeMarker = function_ref<Included(StringRef name, IncludeKind)>;

/// `source` with markers for its directives, and `#line`s that keep the rest in
/// its place in `path`. Nothing if it needs no change. A faulty directive
/// becomes an `#error`, which counts only if the preprocessor reaches it.
std::optional<std::string> markFortran(StringRef source, StringRef path,
                                       SourceForm form,
                                       IncludeMarker markInclude);

} // namespace llvm::nu

#endif // NU_TOOLS_NU_CC_MARKFORTRAN_H
