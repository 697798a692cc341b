//===- Footprints.h - The cells that part of a plan touches ---------------===//

#ifndef NU_LIB_TRANSFORMS_GENERATOR_FOOTPRINTS_H
#define NU_LIB_TRANSFORMS_GENERATOR_FOOTPRINTS_H

#include "Plan.h"

namespace mlir::nu {

/// What some code does to an array, as maps from outer loops to cells. A null
/// map is empty.
struct Footprint {
  /// Without the cells that the code itself has written before.
  isl::map reads;
  isl::map writes;
  isl::map certainWrites;

  /// In a kernel for ranks, more reads, which travel apart: some far from the
  /// others, and those that no range of the sliced loop can do without.
  SmallVector<isl::map, 0> farReads;
  isl::map commonReads;
  /// How `reads` move with that loop, if there are far ones.
  SmallVector<int64_t> slopes;
};

using Footprints = llvm::MapVector<const Array *, Footprint>;

/// From the points of a placed statement to what `access` may touch.
isl::map getCells(const Statement &statement, const Access &access);
void addTo(isl::map &all, const isl::map &more);
/// `cells` for each iteration of the outer `depth` loops.
isl::map keepOuter(const isl::map &cells, unsigned depth);

/// Adds the user's arrays that `part` touches in an iteration of the outer
/// `depth` loops. It runs after the code that `all` already has.
void addPart(const Plan &plan, const Node &part, unsigned depth,
             Footprints &all);
/// Those of the kernel at `node`, for each iteration of its sliced loop.
Footprints getKernelFootprints(const Plan &plan, const Node &node);
/// The same, for all that the kernel touches of a scratch array. Null if it
/// does so outside that loop.
isl::map getScratchCells(const Plan &plan, const Node &node,
                         const Array &array);

/// Whether `cells` holds every combination of the values between the extremes
/// of each subscript.
bool isBox(const isl::map &cells, unsigned depth, unsigned rank);

/// How the `cells` of `array` move with the sliced loop of the kernel at
/// `node`.
SmallVector<int64_t> guessSlopes(const Plan &plan, const Node &node,
                                 const Array &array, const isl::map &cells);

} // namespace mlir::nu

#endif // NU_LIB_TRANSFORMS_GENERATOR_FOOTPRINTS_H
