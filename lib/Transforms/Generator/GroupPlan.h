//===- GroupPlan.h - The tiles that work-groups stage ---------------------===//
//
// `stage` in a kernel gives each group a copy of the cells that its work-items
// read, in work-group memory. A group is named by its origin: the counters of
// its first work-item, which take the place of the grid's loops in a set.
//
//===----------------------------------------------------------------------===//

#ifndef NU_LIB_TRANSFORMS_GENERATOR_GROUPPLAN_H
#define NU_LIB_TRANSFORMS_GENERATOR_GROUPPLAN_H

#include "Plan.h"

namespace mlir::nu {

/// The widest load that a work-item has.
constexpr int64_t wideBytes = 16;

/// Where `function` lies from 0 up to `size`.
inline isl::set isBelow(const isl::aff &function, int64_t size) {
  return Constraint{function, false}.toSet().intersect(
      Constraint{addConstant(function.neg(), size - 1), false}.toSet());
}

/// A box of an array, copied at the start of each iteration of `scope`.
struct GroupTile {
  const Array *source;
  LoopId scope;
  /// How many loops enclose the copy. The sets and functions here start with
  /// those.
  unsigned depth;
  /// The cells that the group reads. No other is sure to exist.
  isl::set cells;
  SmallVector<Window> box;

  /// The layout, in cells. Where a work-item reads `period` cells in a row
  /// along `fastest`, they lie in pieces of one wide load, `pieceStride` apart,
  /// so that neighbouring work-items read neighbouring pieces.
  SmallVector<int64_t> strides;
  unsigned fastest = 0;
  int64_t period = 1, pieceStride = 0;
  int64_t bytes = 0;

  /// What the leaves read instead, with one subscript. It counts as if the
  /// group's origin were zero, and so is too high by `bias`.
  const Array *copy = nullptr;
  isl::aff bias;

  int64_t getCellBytes() const { return getBytes(source->elementType); }
  int64_t countCells() const;
  /// Where the cell at `offsets` from the start of the box lies.
  isl::pw_aff locate(ArrayRef<isl::pw_aff> offsets) const;
};

/// A kernel as its groups run it.
struct GroupPlan {
  GroupPlan(const Plan &whole, const Node &kernel);

  /// The groups that have a work-item in `points`.
  isl::set getGroupsOf(const isl::set &points) const;
  int64_t countItems() const { return llvm::product_of(groupSizes); }

  const Plan &whole;
  Node kernel;
  /// How many loops enclose a work-item.
  unsigned gridDepth;
  SmallVector<int64_t> groupSizes;
  SmallVector<GroupTile, 0> tiles;
  /// The leaves of `whole`, which now read the copies.
  Plan plan;
  /// For each leaf, whether it runs in work-items and lanes that are off too.
  /// That is harmless where it touches only copies and unused registers.
  SmallVector<bool> runsEverywhere;
};

/// Fills `groups`, which gets no tiles if its kernel stages nothing.
Refusal planGroups(GroupPlan &groups);

} // namespace mlir::nu

#endif // NU_LIB_TRANSFORMS_GENERATOR_GROUPPLAN_H
