//===- Text.h - Source and circuits in place of binaries ------------------===//

#ifndef NU_PIPELINES_TEXT_H
#define NU_PIPELINES_TEXT_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/Error.h"

namespace mlir::nu {

enum class TextFormat : uint8_t { C, Fortran, Vhdl };

/// Text is written for the CPU, and source also for the threads of ranks.
llvm::Error checkTextTargets(ArrayRef<std::string> targets, TextFormat format);

/// `module`, which came from the file `origin`, as text. Source has the loops
/// as they are scheduled; a circuit wants them as they were written. The module
/// is used up. Nothing after emitting an error.
std::optional<std::string> translateToText(ModuleOp module, TextFormat format,
                                           StringRef origin, bool usesRanks);

} // namespace mlir::nu

#endif // NU_PIPELINES_TEXT_H
