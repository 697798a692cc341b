//===- RankCalls.h - Kernels as calls, for source with MPI ----------------===//

#ifndef NU_CONVERSION_RANKCALLS_H
#define NU_CONVERSION_RANKCALLS_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::nu {

/// Makes each grid a function for a range of its slices, and calls the
/// `nu_mpi_` functions that `writeSource` defines to move its data and run it.
/// Has `main` start the ranks. Fails after an error.
LogicalResult convertGridsToRankCalls(ModuleOp module);

} // namespace mlir::nu

#endif // NU_CONVERSION_RANKCALLS_H
