//===- Cost.h - Rough prices of operations and loops ----------------------===//

#ifndef NU_ANALYSIS_COST_H
#define NU_ANALYSIS_COST_H

#include "Nu/Analysis/Schedule.h"

namespace mlir::nu {

/// The trip count that stands in for one that is only known at run time.
constexpr int64_t unknownTripCount = 1000;
/// The same for a loop within a statement, whose count depends on data.
constexpr double typicalTripCount = 16;

/// On an `scf.if` that chooses between loads where the source chose between
/// subscripts. LLVM would gather those.
constexpr StringLiteral chosenAttrName = "nu.chosen";

/// Whether `op` divides integers that `double` divides exactly, by no constant.
/// Vectors have that division and not the other.
bool dividesInReals(Operation *op);

/// Whether vectors of `op` may go to the C library's vector functions.
bool isVectorMath(Operation *op);

/// The cycles between two independent runs of `op`, with what is nested in it,
/// on a register of `lanes` values.
double getCycles(Operation *op, int64_t lanes = 1);

/// The same for an iteration of `statement`, without its loads and stores.
double getArithmeticCycles(const Statement &statement, int64_t lanes = 1);

/// The size of the widest values of `statement`, which decides how many lanes
/// fill a register.
int64_t getLaneBytes(const Statement &statement);

/// The cycles of an iteration of `leaf`, as LLVM alone would compile it.
double getCyclesAsWritten(const Schedule &schedule, const Leaf &leaf);

/// Whether `schedule`, threads apart, does no more than LLVM would: it keeps
/// the order, and vectorises only innermost loops that walk plainly along
/// arrays.
bool addsOnlyThreads(const Schedule &schedule);

/// The most iterations that the loop at `level` runs for `leaf`.
std::optional<int64_t> findTripCount(const Leaf &leaf, unsigned level);
inline int64_t getTripCount(const Leaf &leaf, unsigned level) {
  return findTripCount(leaf, level).value_or(unknownTripCount);
}

} // namespace mlir::nu

#endif // NU_ANALYSIS_COST_H
