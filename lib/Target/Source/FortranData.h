//===- FortranData.h - The first value of a module's variable -------------===//

#ifndef NU_LIB_TARGET_SOURCE_FORTRANDATA_H
#define NU_LIB_TARGET_SOURCE_FORTRANDATA_H

#include "Program.h"

#include "Nu/Target/Identifiers.h"

namespace mlir::nu::source::fortran {

struct Data {
  /// What ends the declaration.
  std::string initializer;
  /// What follows it.
  SmallVector<std::string> statements;
};

/// A small array gets a constructor. Compilers limit its cells and its lines,
/// so a large array gets `data` statements. `type` and `zero` are a cell's.
Data spellData(const Global &global, StringRef type, const Expr *zero,
               Identifiers &identifiers,
               function_ref<std::string(const Expr *)> spell);

} // namespace mlir::nu::source::fortran

#endif // NU_LIB_TARGET_SOURCE_FORTRANDATA_H
