//===- Optimize.h - Model, schedule and regenerate a region ---------------===//

#ifndef NU_TRANSFORMS_OPTIMIZE_H
#define NU_TRANSFORMS_OPTIMIZE_H

#include "Nu/Analysis/Machine.h"
#include "Nu/Transforms/ScheduleFile.h"

namespace mlir::nu {

/// What became of a region.
struct Outcome {
  /// Holds the region's original body, and follows the scheduled code. Null if
  /// the region is unchanged.
  FallbackOp fallback;
  /// What was done, or what stood in the way.
  SmallVector<Remark> remarks;
  /// Why a directive or a given schedule cannot be honoured.
  Refusal error;
  /// What the auto-scheduler chose.
  SmallVector<Step> steps;
  /// Whether it chose no vectors and no kernels.
  bool isScalar = false;
};

struct OptimizeOptions {
  Machine machine;
  /// Whether nests without directives are scheduled.
  bool isAutomatic = true;
  /// Steps to take in place of the automatic ones.
  const NestSchedule *given = nullptr;
};

/// Replaces `region` with the code of the best schedule found for `machine`,
/// behind its run-time guard. Leaves the IR untouched if the region is beyond
/// the model or its budget, or if nothing is gained. The `affine`, `arith`,
/// `scf` and `vector` dialects must be loaded.
Outcome optimizeRegion(RegionOp region, const OptimizeOptions &options);

} // namespace mlir::nu

#endif // NU_TRANSFORMS_OPTIMIZE_H
