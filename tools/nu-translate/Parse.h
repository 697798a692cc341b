//===- Parse.h - Reads MLIR, and keeps the names in it --------------------===//

#ifndef NU_TOOLS_NU_TRANSLATE_PARSE_H
#define NU_TOOLS_NU_TRANSLATE_PARSE_H

#include "mlir/IR/BuiltinOps.h"

namespace llvm {
class SourceMgr;
} // namespace llvm

namespace mlir::nu {

/// Parses the main file of `sources`, and gives its arguments and allocations
/// the names that they have in the text, for `getSourceName`. With
/// `labelsLoops`, loops are labelled after their indices too. Null after
/// emitting an error.
OwningOpRef<ModuleOp> parseWithNames(llvm::SourceMgr &sources,
                                     MLIRContext &context, bool labelsLoops);

} // namespace mlir::nu

#endif // NU_TOOLS_NU_TRANSLATE_PARSE_H
