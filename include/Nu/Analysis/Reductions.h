//===- Reductions.h - Updates that may change places ----------------------===//

#ifndef NU_ANALYSIS_REDUCTIONS_H
#define NU_ANALYSIS_REDUCTIONS_H

#include "Nu/Analysis/Legality.h"

namespace mlir::nu {

/// How a statement folds a value into a cell.
struct Update {
  arith::AtomicRMWKind kind;
  /// The operations between the cell's old value and its new one.
  SmallVector<Operation *> chain;
  /// The reads and writes of the cell.
  SmallVector<const Access *> accesses;
};

/// Whether the fast-math flags of `op` let it be regrouped.
bool allowsReassociation(Operation *op);

/// Recognises `cell = cell op x` for an associative and commutative `op`, also
/// under conditions, where nothing else in `statement` uses the old value.
std::optional<Update> findUpdate(const Statement &statement,
                                 const Array *array);

/// The pairs of iterations of `node` in which `leaf` and any leaf touch the
/// cell that `leaf` updates, within one iteration of the loops around `node`:
/// either those that may change places, or the others.
SmallVector<Pairs> getPairsOfUpdate(const Schedule &schedule, const Node &node,
                                    const Leaf &leaf, bool areReorderable);

/// Whether another iteration of the loop at `level` updates a cell that `leaf`
/// does.
bool carriesReduction(const Schedule &schedule, const Leaf &leaf,
                      unsigned level);

} // namespace mlir::nu

#endif // NU_ANALYSIS_REDUCTIONS_H
