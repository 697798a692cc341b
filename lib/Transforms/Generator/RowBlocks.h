//===- RowBlocks.h - Rows that reach lanes through transposes -------------===//

#ifndef NU_LIB_TRANSFORMS_GENERATOR_ROWBLOCKS_H
#define NU_LIB_TRANSFORMS_GENERATOR_ROWBLOCKS_H

#include "Emission.h"

#include "Nu/Analysis/Rows.h"

namespace mlir::nu {

/// Serves the accesses of consecutive iterations of an innermost loop in which
/// each lane walks along a row. Rows are loaded and stored whole, and what one
/// iteration writes reaches the next in registers, in whichever lane.
class RowBlocks {
public:
  /// Serves nothing unless every lane is on throughout `context`.
  RowBlocks(Emission &emission, const Node &node, const isl::set &context);

  bool isEmpty() const { return !uses; }
  bool serves(const Access &access) const {
    return uses && uses->anchors.contains(access.array);
  }
  /// The iterations that the blocks leave at each end of the loop.
  std::pair<int64_t, int64_t> getMargins() const {
    return uses ? std::pair(uses->before, uses->after)
                : std::pair<int64_t, int64_t>();
  }

  /// Prepares for blocks from `start` on, of which there is at least one.
  void enter(Value start);
  /// Runs `emit` for each iteration of the block that starts at `start`.
  void emitBlock(Value start, function_ref<void()> emit);
  /// A null mask leaves all lanes on.
  Value load(const Access &access, Value mask);
  void store(const Access &access, Value value, Value mask);

  /// The iterations in a block.
  int64_t count;

private:
  /// The rows that the lanes of one vector walk along.
  struct Rows {
    /// An access that touches each column of the block.
    Access anchor;
    int64_t firstLane;
    /// By the iteration in which the anchor touches them.
    std::map<int64_t, Value> columns;
    /// Holds the last columns of the block before, if they are carried.
    Value carried;
  };

  std::pair<Rows &, Shift> locate(const Access &access, int64_t firstLane);
  int64_t getFirstLane() const;
  SmallVector<Value> getSubscripts(const Rows &rows, int64_t column,
                                   int64_t lane);
  int64_t getIteration(const Rows &rows, int64_t element) const;
  Value loadCell(const Rows &rows, int64_t column, int64_t lane);
  Value loadBeyondLanes(const Rows &rows, int64_t column, int64_t lanes,
                        Value mask);
  Value getColumn(Rows &rows, int64_t column);
  void prefetch(const Rows &rows, Operation *access) const;
  void fill(Rows &rows);
  void carry(Rows &rows, int64_t end);
  void flush(const Rows &rows);

  Emission &emission;
  ImplicitLocOpBuilder &builder;
  IndexEmitter &indices;
  unsigned level;
  int64_t width = 0;
  int64_t laneCount = 0;
  std::optional<RowUses> uses;
  std::deque<Rows> blocks;
  Value first;
  int64_t iteration = 0;
};

} // namespace mlir::nu

#endif // NU_LIB_TRANSFORMS_GENERATOR_ROWBLOCKS_H
