//===- Strides.h - How accesses move with the loops of a schedule ---------===//

#ifndef NU_ANALYSIS_STRIDES_H
#define NU_ANALYSIS_STRIDES_H

#include "Nu/Analysis/Schedule.h"

namespace mlir::nu {

/// Up to this stride, loading the gaps too beats loading lane by lane.
constexpr int64_t maxInterleaving = 4;

/// The statement of `leaf` with the leaf's points for its iterations: each
/// dimension is a loop of the schedule or a lane.
Statement getPlacedStatement(const Leaf &leaf);

/// Whether a subscript of `access` is a function of these dimensions, or is
/// unknown.
bool movesWith(const Access &access, unsigned first, unsigned count = 1);

/// `a - b`, if that is a constant.
std::optional<int64_t> getGap(const isl::pw_aff &a, const isl::pw_aff &b);

/// Whether `statement` writes the array of `access`, or another field of it.
bool writesNear(const Statement &statement, const Access &access);

/// How many elements `access` moves with each step along a dimension, if that
/// is a constant. Its array must have a layout.
std::optional<int64_t> getElementStride(const Access &access,
                                        unsigned position);

/// The same for a load or store of `statement` whose subscripts depend on data.
std::optional<int64_t> getIndirectStride(const Statement &statement,
                                         Operation *access, unsigned position);

} // namespace mlir::nu

#endif // NU_ANALYSIS_STRIDES_H
