//===- Templates.h - Puts templates before their loops --------------------===//

#ifndef NU_LIB_FRONTEND_TEMPLATES_H
#define NU_LIB_FRONTEND_TEMPLATES_H

#include "Nu/Extensions/Library.h"

#include "llvm/IR/Module.h"

namespace llvm::nu {

/// Adds the markers that directives in the source would have left. Names come
/// from debug information.
std::optional<mlir::nu::extension::Fault>
attachTemplates(Module &module, const mlir::nu::extension::Library &library,
                bool hasDevice);

} // namespace llvm::nu

#endif // NU_LIB_FRONTEND_TEMPLATES_H
