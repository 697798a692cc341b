//===- Inspection.h - Bounds of subscripts that depend on data ------------===//
//
// The guard cannot tell whether `x[column[k]]` reaches an array that the nest
// writes, unless it knows the least and the greatest `column[k]`. A pass in
// front of the nest finds those. It runs only the loops that they depend on.
//
//===----------------------------------------------------------------------===//

#ifndef NU_LIB_TRANSFORMS_INSPECTION_H
#define NU_LIB_TRANSFORMS_INSPECTION_H

#include "Nu/Analysis/Model.h"

namespace mlir::nu {

class Inspection {
public:
  /// Emits the pass in front of `region`, if it has such subscripts and they
  /// can all be computed ahead of it. Kernels need the bounds of arrays that
  /// overlap no other too, and their data may be on a device.
  explicit Inspection(RegionOp region, bool isForKernels = false);
  /// Removes it. The generator has a copy, behind the rest of the guard.
  ~Inspection();

  /// For `Model::inspected`.
  SmallVector<std::array<Value, 3>> bounds;

private:
  Operation *pass = nullptr;
};

} // namespace mlir::nu

#endif // NU_LIB_TRANSFORMS_INSPECTION_H
