//===- LaneCost.h - Whether lanes pay -------------------------------------===//

#ifndef NU_LIB_FRONTEND_LANES_LANECOST_H
#define NU_LIB_FRONTEND_LANES_LANECOST_H

#include "Bundles.h"

#include "Nu/Analysis/Machine.h"

namespace llvm::nu::lanes {

/// Estimated cycles for each iteration of a loop.
struct LaneCost {
  double inLanes = 0;
  /// Without vectors, and with the best of them on the loops inside.
  double scalar = 0, withInnerLanes = 0;
  /// Whether LLVM's own vectoriser would make the same code.
  bool isPlain = false;
};

LaneCost estimateCost(const LaneModel &model, ArrayRef<Bundle> bundles,
                      const mlir::nu::Machine &machine);

/// The scalar cycles of one iteration, for the inner loops' counts in the run.
const SCEV *estimateWork(const LaneModel &model);

/// The intrinsic that does `call` for whole vectors, or `not_intrinsic`.
Intrinsic::ID getVectorForm(const CallInst &call, const Divergence &divergence);

/// Whether `call` is the C library's square root, which may set `errno`.
bool isSquareRoot(const CallInst &call);

} // namespace llvm::nu::lanes

#endif // NU_LIB_FRONTEND_LANES_LANECOST_H
