//===- MarkLayout.h - `aos_to_soa` and `linearize` on a declaration -------===//

#ifndef NU_LIB_FRONTEND_CLANG_MARKLAYOUT_H
#define NU_LIB_FRONTEND_CLANG_MARKLAYOUT_H

#include "clang/AST/Decl.h"

namespace clang::nu {

/// Gives `variable` the layout marker of Markers.h, or returns what is wrong.
std::string markLayout(VarDecl &variable, StringRef directive);

} // namespace clang::nu

#endif // NU_LIB_FRONTEND_CLANG_MARKLAYOUT_H
