//===- TileCopier.h - Brings a tile to work-group memory ------------------===//

#ifndef NU_LIB_TRANSFORMS_GENERATOR_TILECOPIER_H
#define NU_LIB_TRANSFORMS_GENERATOR_TILECOPIER_H

#include "Emission.h"
#include "GroupPlan.h"

namespace mlir::nu {

/// The code of one work-item of a group that shares tiles.
struct WorkItem {
  WorkItem(const Emission &host, const GroupPlan &groups);

  /// The current point, at the group's origin.
  SmallVector<Value> getDimsOfGroup() const;
  template <typename Op>
  Value compute(Value a, int64_t b) {
    return builder.createOrFold<Op>(a, indices.getConstant(b));
  }

  const GroupPlan &groups;
  Emission emission;
  ImplicitLocOpBuilder &builder;
  IndexEmitter &indices;
  SmallVector<Value> origins;
  /// Its number in its group, and the group's memory.
  Value item, memory;
};

/// Each work-item takes a run of `width` cells in each round, and neighbours
/// take neighbouring runs. A tile that is fetched ahead has two copies, between
/// which `half` chooses.
class TileCopier {
public:
  TileCopier(WorkItem &own, const GroupTile &tile);

  /// Private storage for one run.
  Value createHolder() const;
  void fetch(Value round, Value held, const isl::set &context) const;
  void put(Value round, Value held, Value half) const;
  /// Has the leaves read this copy.
  void show(Value half) const;

  const GroupTile *tile;
  int64_t width, runs, rounds;
  /// Where the tile lies in the group's memory.
  int64_t offset = 0;

private:
  SmallVector<Value> getOffsets(Value run) const;
  void forRun(Value round, function_ref<void(ArrayRef<Value>)> emit) const;
  Value loadRun(ValueRange first, Value isWhole,
                function_ref<Value(int64_t)> loadCell) const;
  Value emitView(Value half, Value bias) const;

  WorkItem &own;
  ImplicitLocOpBuilder &builder;
  IndexEmitter &indices;
};

} // namespace mlir::nu

#endif // NU_LIB_TRANSFORMS_GENERATOR_TILECOPIER_H
