//===- Declarations.h - What annotations say of declarations --------------===//

#ifndef NU_LIB_FRONTEND_KERNELS_DECLARATIONS_H
#define NU_LIB_FRONTEND_KERNELS_DECLARATIONS_H

#include "Nu/Frontend/LowerKernels.h"

namespace llvm::nu {

/// Replaces the annotations of Markers.h with attributes, calls of markers and
/// config variables. Returns whether there were any.
bool readAnnotations(Module &module);

/// A kernel that another file defines is launched through a function beside it.
/// Adds those, and calls them.
void connectKernelsAcrossFiles(Module &module);

} // namespace llvm::nu

#endif // NU_LIB_FRONTEND_KERNELS_DECLARATIONS_H
