//===- ChosenNeighbours.h - Subscripts that data chooses from a few -------===//

#ifndef NU_LIB_TRANSFORMS_CHOSENNEIGHBOURS_H
#define NU_LIB_TRANSFORMS_CHOSENNEIGHBOURS_H

#include "Nu/Dialect/NuOps.h"

namespace mlir::nu {

/// Turns `a[up ? j - 1 : j]` into `up ? a[j - 1] : a[j]` where `up` depends on
/// data. The model then knows the cells exactly, and vector code blends
/// contiguous loads where it would have gathered. No other cell is read.
void splitChosenLoads(RegionOp region);

} // namespace mlir::nu

#endif // NU_LIB_TRANSFORMS_CHOSENNEIGHBOURS_H
