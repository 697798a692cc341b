//===- Schedule.h - An order for the iterations of a model ----------------===//
//
// The schedule tree is stored as its leaves, in order, each with the path of
// loops that leads to it. Leaves under one loop are adjacent. A schedule is a
// plain value: to try a transformation, copy it.
//
//===----------------------------------------------------------------------===//

#ifndef NU_ANALYSIS_SCHEDULE_H
#define NU_ANALYSIS_SCHEDULE_H

#include "Nu/Analysis/Dependences.h"

namespace mlir::nu {

using LoopId = unsigned;

struct Loop {
  /// Unique in the schedule: the index's name, then `name.2`, `name.3`, ...
  std::string label;
  /// What the labels of its copies start with.
  std::string name;
  Location loc;
  /// The loop as written that it comes from. Null for a tile loop.
  const SourceLoop *source = nullptr;
  bool isParallel = false;
  /// Unless zero, the loop is parallel as a dimension of a kernel's grid.
  int64_t groupSize = 0;
  /// Set, with a `groupSize` of one, if the loop is instead a kernel that every
  /// rank runs, each for a range of this loop, which is the same or lies in it.
  std::optional<LoopId> spread;
  int64_t unrollFactor = 1;
  /// How many iterations at a time move between rows and lanes in registers.
  int64_t transposed = 1;
  /// How many equal chunks it runs as, before its remainder.
  int64_t chunks = 1;
  /// Whether positions along it no longer go by the source's index.
  bool isRenumbered = false;
  bool isReversed = false;
  /// Arrays that are copied to buffers before the loop starts.
  SmallVector<const Array *, 0> staged;

  bool hasMarks() const {
    return isParallel || spread || unrollFactor > 1 || chunks > 1 ||
           transposed > 1 || !staged.empty();
  }
};

/// One loop around a leaf.
struct Level {
  LoopId loop;
  /// The loop's counter, as a function of the statement's iteration.
  isl::aff time;
  /// Where strips start, once that is settled. Tiles and the vectors within
  /// them share it, so that their edges meet.
  std::optional<int64_t> origin;
  /// Whether the leaf was sunk into the loop, and runs in one of its
  /// iterations.
  bool isPadding = false;
};

/// Iterations of a loop that a leaf runs together, inside all its loops.
struct Lane {
  LoopId loop;
  int64_t count;
  /// Vector lanes run at once; other lanes are copies, run in order.
  bool isVector;
  /// From 0 to `count - 1`, as a function of the statement's iteration.
  isl::aff index;
};

/// Some or all of a statement's iterations, in their place.
struct Leaf {
  const Statement *statement;
  isl::set domain;
  /// Outermost first.
  SmallVector<Level, 4> levels;
  /// Outermost first; the vector lanes are last.
  SmallVector<Lane, 2> lanes;
  /// The ranges of collapsed loops, within which points are distinct. Null if
  /// there are none.
  isl::set frame;

  const Lane *getVectorLane() const {
    return !lanes.empty() && lanes.back().isVector ? &lanes.back() : nullptr;
  }
  std::optional<unsigned> findLevel(LoopId loop) const;

  /// From iterations to their points: the counters of the loops, then the
  /// lanes.
  isl::multi_aff getPointOfIteration() const;
  isl::multi_aff getIterationOfPoint() const;
  isl::set getPoints() const;
};

/// A loop with the leaves under it, or one leaf, or the whole schedule.
struct Node {
  unsigned begin = 0;
  unsigned end = 0;
  /// How many loops enclose its children.
  unsigned depth = 0;
  std::optional<LoopId> loop;

  /// The position of its loop in the leaves' levels.
  unsigned getLevel() const { return depth - 1; }
  unsigned size() const { return end - begin; }
};

/// The children of `parent`, given the loop of each leaf at a level, if any.
SmallVector<Node>
getChildren(const Node &parent,
            function_ref<std::optional<LoopId>(unsigned, unsigned)> loopAt);

class Schedule {
public:
  /// The order as written.
  Schedule(Model &model, Dependences &dependences);

  Model &getModel() const { return *model; }
  const Dependence &getDependence(const Leaf &source, const Leaf &sink) const {
    return dependences->get(source.statement, sink.statement);
  }

  Loop &operator[](LoopId loop) { return loops[loop]; }
  const Loop &operator[](LoopId loop) const { return loops[loop]; }
  size_t getNumLoops() const { return loops.size(); }
  /// Finds a loop that still has leaves.
  std::optional<LoopId> findLoop(StringRef label) const;
  LoopId addLoop(StringRef name, Location loc);
  /// A loop with the marks of `loop` and the next label of its name.
  LoopId copyLoop(LoopId loop);

  Node getRoot() const { return {0, static_cast<unsigned>(leaves.size())}; }
  /// Empty if the loop has no leaves left.
  Node getNode(LoopId loop) const;
  SmallVector<Node> getChildren(const Node &parent) const;
  MutableArrayRef<Leaf> getLeaves(const Node &node) {
    return MutableArrayRef(leaves).slice(node.begin, node.size());
  }
  ArrayRef<Leaf> getLeaves(const Node &node) const {
    return ArrayRef(leaves).slice(node.begin, node.size());
  }
  /// `loop` and the loops inside it that hold all its leaves, outermost first.
  SmallVector<LoopId> getSpine(LoopId loop) const;

  std::vector<Leaf> leaves;

private:
  Model *model;
  Dependences *dependences;
  std::vector<Loop> loops;
};

/// How many loops enclose both leaves.
unsigned countCommonLevels(const Leaf &a, const Leaf &b);

} // namespace mlir::nu

#endif // NU_ANALYSIS_SCHEDULE_H
