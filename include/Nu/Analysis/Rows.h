//===- Rows.h - Lanes that each walk along a row --------------------------===//
//
// All of this is about placed statements whose last two dimensions are an
// innermost loop, at `level`, and the lanes of a vector.
//
//===----------------------------------------------------------------------===//

#ifndef NU_ANALYSIS_ROWS_H
#define NU_ANALYSIS_ROWS_H

#include "Nu/Analysis/Model.h"

namespace mlir::nu {

/// An access touches the cell that another does this many iterations and lanes
/// later.
struct Shift {
  int64_t iterations = 0;
  int64_t lanes = 0;

  bool operator==(const Shift &) const = default;
};

std::optional<Shift> findShift(const Access &access, const Access &anchor,
                               unsigned level);

/// Which accesses can take their rows in blocks, transposed in registers.
struct RowUses {
  RowUses(ArrayRef<const Statement *> statements, unsigned level);

  /// For each of their arrays, its write, or null if it is only read.
  DenseMap<const Array *, const Access *> anchors;
  /// How many other accesses go lane by lane.
  int64_t gathers = 0;
  /// How many iterations must run before and after the blocks, so that all the
  /// cells that those load are cells that the loop writes.
  int64_t before = 0;
  int64_t after = 0;
};

} // namespace mlir::nu

#endif // NU_ANALYSIS_ROWS_H
