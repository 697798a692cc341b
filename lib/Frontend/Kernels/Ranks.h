//===- Ranks.h - The start of a program under MPI -------------------------===//

#ifndef NU_LIB_FRONTEND_KERNELS_RANKS_H
#define NU_LIB_FRONTEND_KERNELS_RANKS_H

#include "Utils.h"

#include "Nu/Target/Devices.h"

namespace llvm::nu {

/// Has every rank but the first serve as a device, before any of the program's
/// constructors runs. Refuses a module that calls MPI itself.
void joinRanks(Module &module, const mlir::nu::DeviceTargets &targets,
               Refusals &refusals);

} // namespace llvm::nu

#endif // NU_LIB_FRONTEND_KERNELS_RANKS_H
