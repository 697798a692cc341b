//===- FortranDirectives.h - The syntax of a `!$nu` line ------------------===//

#ifndef NU_TOOLS_NU_CC_FORTRANDIRECTIVES_H
#define NU_TOOLS_NU_CC_FORTRANDIRECTIVES_H

#include "Nu/Frontend/FortranMarkers.h"

#include "llvm/Support/Error.h"

namespace llvm::nu {

/// A marker with the Fortran expressions that follow its first argument.
struct MarkerCall {
  StringRef getName() const { return StringRef(marker.text).split(' ').first; }

  FortranMarker marker;
  SmallVector<std::string> arguments;
};

/// The directives in `text`, which follows the sentinel. The plugin checks
/// their numbers, since those may be named constants.
Expected<SmallVector<MarkerCall, 0>> parseFortranDirectives(StringRef text);

} // namespace llvm::nu

#endif // NU_TOOLS_NU_CC_FORTRANDIRECTIVES_H
