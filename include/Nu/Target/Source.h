//===- Source.h - Modules as C or Fortran ---------------------------------===//

#ifndef NU_TARGET_SOURCE_H
#define NU_TARGET_SOURCE_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::nu {

enum class Language : uint8_t { C, Fortran };

/// The public functions and variables of `module`, and all that they use, as
/// one file of standard source with OpenMP directives. `origin` is the file
/// that the module came from. Nothing after emitting an error.
///
/// Loops and their accesses are `nu` and `scf`, lanes are moved by `vector`,
/// and all else is in the LLVM dialect. Names come from `getSourceName`.
std::optional<std::string> writeSource(ModuleOp module, Language language,
                                       StringRef origin);

} // namespace mlir::nu

#endif // NU_TARGET_SOURCE_H
