//===- Bundles.h - Neighbouring fields that move together -----------------===//

#ifndef NU_LIB_FRONTEND_LANES_BUNDLES_H
#define NU_LIB_FRONTEND_LANES_BUNDLES_H

#include "LaneModel.h"

namespace llvm::nu::lanes {

/// Loads, or stores, of consecutive cells, lowest first. Each lane moves them
/// as one short vector, and a transposition in registers does the rest.
using Bundle = SmallVector<Instruction *, 8>;

/// Bundles the accesses to shared arrays that are not contiguous across lanes,
/// up to `width` at a time, and makes each bundle's instructions adjacent.
SmallVector<Bundle, 0> bundleAccesses(LaneModel &model, unsigned width);

} // namespace llvm::nu::lanes

#endif // NU_LIB_FRONTEND_LANES_BUNDLES_H
