//===- Widen.h - One iteration in each lane of a vector -------------------===//

#ifndef NU_LIB_FRONTEND_LANES_WIDEN_H
#define NU_LIB_FRONTEND_LANES_WIDEN_H

#include "Bundles.h"
#include "Guard.h"

namespace llvm::nu::lanes {

/// Has the loop of `piece`, whose guard is in place, run `plan.width`
/// iterations at a time.
void widen(Piece &piece, const LanePlan &plan, ArrayRef<Bundle> bundles,
           const DenseMap<Value *, Relocation> &relocations,
           TargetLibraryInfo &library);

} // namespace llvm::nu::lanes

#endif // NU_LIB_FRONTEND_LANES_WIDEN_H
