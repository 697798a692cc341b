//===- UserDirectives.h - Puts users' definitions to work -----------------===//

#ifndef NU_TRANSFORMS_USERDIRECTIVES_H
#define NU_TRANSFORMS_USERDIRECTIVES_H

#include "Nu/Analysis/Remark.h"
#include "Nu/Extensions/Library.h"

#include "mlir/IR/BuiltinOps.h"

namespace mlir::nu {

/// Lets the directives in `context` name the definitions in `library`, which
/// must outlive it. A context takes one library.
void useLibrary(MLIRContext &context, const extension::Library &library);
/// Empty unless one is in use.
const extension::Library &getLibrary(MLIRContext *context);

/// Puts each template before the loops that it is for. A function goes by the
/// name in its location if there is one, and so do its arguments, unless its
/// attribute `nu.parameters` lists the names that the user knows.
Refusal attachTemplates(ModuleOp module, bool hasDevice);

Location getLocation(const extension::Place &place, MLIRContext *context);
inline Remark toRemark(const extension::Fault &fault, MLIRContext *context) {
  return {getLocation(fault.place, context), fault.text};
}

} // namespace mlir::nu

#endif // NU_TRANSFORMS_USERDIRECTIVES_H
