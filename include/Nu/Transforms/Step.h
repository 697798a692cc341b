//===- Step.h - A primitive with its arguments, by name -------------------===//

#ifndef NU_TRANSFORMS_STEP_H
#define NU_TRANSFORMS_STEP_H

#include "Nu/Analysis/Schedule.h"

namespace mlir::nu {

enum class Primitive : uint8_t {
  Align,
  Collapse,
  Contract,
  Distribute,
  Dmine,
  Eliminate,
  Expand,
  Fuse,
  Interchange,
  Isolate,
  Merge,
  Nest,
  Normalize,
  Nuwork,
  Parallel,
  Peel,
  Preload,
  Propagate,
  Reduce,
  Reverse,
  Sink,
  Skew,
  Split,
  Spread,
  Stage,
  Substitute,
  Tile,
  Trim,
  Transpose,
  Unroll,
  Vectorize,
};

std::optional<Primitive> findPrimitive(StringRef name);

/// One line of a schedule. Transform operations and the auto-scheduler both
/// come down to these.
struct Step {
  Primitive primitive;
  /// The labels of the loops that it acts on.
  SmallVector<std::string> loops;
  SmallVector<int64_t> numbers;
  /// The array, or the other loop, that it refers to.
  std::string name;

  /// `loops: primitive(name, numbers)`, as in `i, j: tile(32, 64)`.
  std::string toString() const;
};

/// Reads a step in its printed form. Errors are at `loc`.
Refusal parseStep(StringRef text, Location loc, Step &step);

/// Applies `step` if it is well formed and legal, and otherwise leaves the
/// schedule as it was.
Refusal applyStep(Schedule &schedule, const Step &step);

} // namespace mlir::nu

#endif // NU_TRANSFORMS_STEP_H
