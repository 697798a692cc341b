//===- Plan.h - A schedule made ready for emission ------------------------===//
//
// In a plan, the dimensions of each statement are its loops and lanes. Copies
// to and from buffers are statements like any other, and all scratch has a
// layout.
//
//===----------------------------------------------------------------------===//

#ifndef NU_LIB_TRANSFORMS_GENERATOR_PLAN_H
#define NU_LIB_TRANSFORMS_GENERATOR_PLAN_H

#include "Nu/Analysis/Schedule.h"

namespace mlir::nu {

struct PlacedLeaf {
  Statement statement;
  SmallVector<LoopId> loops;
  SmallVector<Lane, 2> lanes;

  unsigned getDepth() const { return loops.size(); }
  unsigned getNumDims() const { return loops.size() + lanes.size(); }
  bool isVector() const { return !lanes.empty() && lanes.back().isVector; }
  /// The lanes of one of its vectors, a power of two.
  int64_t getVectorWidth() const {
    return lanes.back().count & -lanes.back().count;
  }
  /// `context`, a set of values of its loops, with every lane.
  isl::set withAllLanes(const isl::set &context) const;
  /// Whether every lane is on throughout `context`.
  bool isWhole(const isl::set &context) const;
  /// How many loops it takes to reach the one that `lane` is cut from.
  unsigned getOwnerDepth(const Lane &lane) const;
};

/// The storage of a scratch array, for one iteration of a loop.
struct Buffer {
  const Array *array;
  /// Unset if one copy serves the whole region.
  std::optional<LoopId> scope;
  /// The size of each dimension, if it is a constant; it then counts from 0.
  /// Otherwise the array's dimension has the values of the subscript.
  SmallVector<std::optional<int64_t>> sizes;
  bool isPerThread = false;
  /// Whether only lanes choose the cell, and every lane has one.
  bool isInRegisters = false;
  /// Whether a kernel uses it, and it outlives a work-item.
  bool isOnDevice = false;

  bool isOnStack() const;
};

struct Plan {
  explicit Plan(const Schedule &schedule) : schedule(schedule) {}

  Node getRoot() const { return {0, static_cast<unsigned>(leaves.size())}; }
  SmallVector<Node> getChildren(const Node &parent) const;
  ArrayRef<PlacedLeaf> getLeaves(const Node &node) const {
    return ArrayRef(leaves).slice(node.begin, node.size());
  }

  /// Those that may run in `context`, which has the values of the loops of
  /// `node`.
  SmallVector<const PlacedLeaf *>
  findActiveLeaves(const Node &node, const isl::set &context) const;

  /// The level of the first loop of the grid that `leaf` is in, if any.
  std::optional<unsigned> findGridLevel(const PlacedLeaf &leaf) const;

  /// For its loops, which the copies add to.
  Schedule schedule;
  std::vector<PlacedLeaf> leaves;
  std::deque<Array> arrays;
  /// How many loops enclose the buffer of each staged group.
  DenseMap<const Array *, unsigned> stagingDepths;
  llvm::MapVector<const Array *, Buffer> buffers;
  /// The operations of the statements that start and combine partial results.
  Region combiners;
};

/// A leaf without accesses that visits what `owner` does in the loops from
/// `level` inwards, along the `kept` dimensions alone. It has loops of its own
/// for those. `project` restates an access of `owner` for it.
struct Companion {
  Companion(Plan &plan, const PlacedLeaf &owner, unsigned level,
            ArrayRef<unsigned> kept);

  Access project(Access access, Value value, bool isWrite) const;

  PlacedLeaf leaf;
  isl::multi_aff embedding;
};

/// The leaves that come before and after a loop.
struct Bracket {
  Node scope;
  std::optional<PlacedLeaf> before, after;
};

/// Whether the leaf at `position` folds values into a cell that other threads
/// or lanes update at the same time.
bool needsPartials(const Schedule &schedule, unsigned position);

/// Gives those threads and lanes partial results, which `brackets` start and
/// combine.
Refusal addPartials(Plan &plan, unsigned position, PlacedLeaf &placed,
                    SmallVectorImpl<Bracket> &brackets);

/// Moves `uses` of `owner` to a new buffer, which lives for one iteration of
/// the outer `level` loops and has a cell for each point of the `kept`
/// dimensions.
void redirectToBuffer(Plan &plan, const PlacedLeaf &owner,
                      ArrayRef<Access *> uses, unsigned level,
                      ArrayRef<unsigned> kept);

/// Places the leaves of the plan's schedule, with copies for the arrays that it
/// stages and for the cells that an inner loop can keep in registers.
Refusal placeLeaves(Plan &plan);

/// For each subscript, a modulus under which the cells that are live together
/// stay distinct, if there is one. `touches` maps the counters of the outer
/// loops to the cells that their iteration touches.
SmallVector<std::optional<int64_t>> findModuli(const isl::map &touches);

/// Shrinks each scratch array to the cells that are live at once.
Refusal layOutScratch(Plan &plan);

} // namespace mlir::nu

#endif // NU_LIB_TRANSFORMS_GENERATOR_PLAN_H
