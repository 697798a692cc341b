//===- Vhdl.h - Loops as pipelined circuits -------------------------------===//

#ifndef NU_TARGET_VHDL_H
#define NU_TARGET_VHDL_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::nu {

/// Marks a pointer argument as the place for one of a function's results.
constexpr StringLiteral resultSlotAttrName = "nu.result";

/// A circuit and a test bench for each public function of `module` that has a
/// loop, which must be a `nu.do` over views. `origin` is the file that the
/// module came from. Emits a remark with the interval and latency of each.
/// Nothing after emitting an error.
std::optional<std::string> writeVhdl(ModuleOp module, StringRef origin);

} // namespace mlir::nu

#endif // NU_TARGET_VHDL_H
