//===- Names.h - Identifiers for everything in a program ------------------===//

#ifndef NU_LIB_TARGET_SOURCE_NAMES_H
#define NU_LIB_TARGET_SOURCE_NAMES_H

#include "Program.h"

#include "Nu/Target/Identifiers.h"

namespace mlir::nu::source {

/// The variable that starts at `statement`, if any.
Variable *getDeclared(const Statement &statement);

/// Turns each name into an identifier that hides no other. Two variables of a
/// function get the same one only if one declaration would serve both.
/// `identifiers` holds what is reserved, and gains the names of the module.
/// Symbols of other files keep their names if `keepsLinkNames`.
LogicalResult chooseNames(Program &program, Identifiers &identifiers,
                          bool keepsLinkNames);

} // namespace mlir::nu::source

#endif // NU_LIB_TARGET_SOURCE_NAMES_H
