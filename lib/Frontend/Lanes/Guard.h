//===- Guard.h - What a piece does before its loop ------------------------===//

#ifndef NU_LIB_FRONTEND_LANES_GUARD_H
#define NU_LIB_FRONTEND_LANES_GUARD_H

#include "Conflicts.h"
#include "Piece.h"
#include "Slices.h"

namespace llvm::nu::lanes {

struct LanePlan {
  const LaneModel &model;
  const Conflicts &conflicts;
  /// The iterations that run side by side, or one.
  unsigned width;
  bool hasThreads;
  /// By how much lanes are expected to shorten the work.
  double speedUp;
  /// Whether the count may leave lanes over. They repeat the last iteration, in
  /// step with it, and so store the same values.
  bool repeatsLast;
  /// Of the loop in the source, for `NU_STATS=2`.
  std::string place;
};

/// Has `piece` return at once unless its iterations are independent, and hand
/// them to its task if the plan has threads. Adds exits before the fenced
/// accesses. If the plan has lanes, returns where each array's copies lie.
DenseMap<Value *, Relocation> emitGuard(Piece &piece, const LanePlan &plan);

} // namespace llvm::nu::lanes

#endif // NU_LIB_FRONTEND_LANES_GUARD_H
