//===- Emission.h - The parts that turn a plan into operations ------------===//

#ifndef NU_LIB_TRANSFORMS_GENERATOR_EMISSION_H
#define NU_LIB_TRANSFORMS_GENERATOR_EMISSION_H

#include "IndexEmitter.h"
#include "Plan.h"

#include "mlir/IR/IRMapping.h"

namespace mlir::nu {

class RecordStores;
class RowBlocks;

/// What those parts share.
struct Emission {
  Emission(const Plan &plan, Location loc)
      : plan(plan), model(plan.schedule.getModel()),
        builder(loc, loc.getContext()), indices(builder) {}

  /// Runs `emit` under `condition`, unless that is a constant.
  void emitIf(Value condition, function_ref<void()> emit,
              function_ref<void()> emitElse = nullptr);
  /// The result of `emit` where `condition` holds, and zero elsewhere.
  Value emitIfOrZero(Value condition, function_ref<Value()> emit);
  ValueRange emitIfOrZeros(Value condition,
                           function_ref<SmallVector<Value>()> emit);

  const Plan &plan;
  const Model &model;
  ImplicitLocOpBuilder builder;
  IndexEmitter indices;
  /// From the region's invariants to their copies in front of it.
  IRMapping invariants;
  DenseMap<const Array *, Value> views;
  /// Set while the iterations of a transposed block are emitted.
  RowBlocks *rowBlocks = nullptr;
  /// Those of the body that is being emitted.
  RecordStores *recordStores = nullptr;
  /// The counters of the loops of the grid that is being emitted.
  DenseMap<LoopId, Value> gridPoint;
  /// The first counter and the end of a rank's range of the loop that it
  /// shares.
  DenseMap<LoopId, std::pair<Value, Value>> ownRange;
};

/// The type that holds values of `type` in memory.
Type getCellType(Type type);

/// Index arithmetic on sizes, which notes any overflow.
class CheckedArithmetic {
public:
  explicit CheckedArithmetic(Emission &emission)
      : emission(emission), valid(emission.indices.getBool(true)) {}

  /// Sums of a few dozen products cannot overflow.
  Value multiply(Value a, Value b);
  Value evaluate(const Polynomial &polynomial);
  /// `value` if its magnitude is at most `limit`; otherwise zero, and the
  /// result is not valid.
  Value limit(Value value, int64_t limit);
  void require(Value condition);
  Value isValid() const { return valid; }

  /// Says what is wrong if a requirement since the last such call fails.
  void explain(const Twine &reason);
  /// The same for two arrays that overlap. `pair` is `a * names.size() + b`.
  void explainOverlap(ArrayRef<StringRef> names, Value pair);
  /// Counts a fallback, and tells the runtime the first reason that applies, or
  /// else `otherwise`.
  void emitFallback(StringRef otherwise);

private:
  struct Doubt {
    /// Whether all was well up to here.
    Value valid;
    SmallVector<std::string, 1> words;
    Value pair;
  };

  Emission &emission;
  Value valid;
  SmallVector<Doubt, 0> doubts;
};

/// Requires what the model took for granted, and that distinct cells of the
/// model are distinct in memory.
void emitGuard(Emission &emission, CheckedArithmetic &checked);

/// Whether there is enough work, in long enough rows, to beat the original.
Value emitIsLarge(Emission &emission);
/// The size of a buffer that is no longer in proportion to the user's arrays.
Value emitScratchLimit(Emission &emission);

/// The scratch arrays of a plan at run time.
class Storage {
public:
  explicit Storage(Emission &emission) : emission(emission) {}

  /// Allocates what does not fit the stack, and tells whether that worked. No
  /// buffer may exceed `limit` bytes, if that is given.
  Value allocate(Value limit);
  /// Makes the views of the buffers that live for one iteration of `scope`.
  void enter(std::optional<LoopId> scope);
  void release();
  /// Where a buffer on the heap starts, and its size.
  std::pair<Value, Value> getExtent(const Array *array) const {
    const Block &block = blocks.find(array)->second;
    return {block.base, block.bytes};
  }
  /// From its start to the cell whose subscripts are all zero.
  Value getOffset(const Array *array) const {
    return blocks.find(array)->second.offset;
  }

private:
  struct Block {
    Value base;
    Value offset;
    Value bytes;
    Value bytesPerThread;
    SmallVector<OpFoldResult> strides;
  };

  Emission &emission;
  llvm::MapVector<const Array *, Block> blocks;
};

/// Reports how long the code of `emit` takes, and a hash of the written arrays.
void emitProbed(Emission &emission, unsigned nest, function_ref<void()> emit);

/// Emits the children of `node`. The loops around them are in `context`.
void emitLoops(Emission &emission, Storage &storage, const Node &node,
               const isl::set &context);

/// Emits `leaf` for the current values of its loops, which are in `context`.
void emitLeaf(Emission &emission, const PlacedLeaf &leaf,
              const isl::set &context);

/// Loads and stores at the current point, in the lanes that `mask` leaves on.
/// A null mask leaves all on. A load is a scalar if all lanes read one cell.
Value emitLoad(Emission &emission, const Statement &statement,
               const Access &access, Value mask);
void emitStore(Emission &emission, const Access &access, Value value,
               Value mask);

/// The iterations of the loop at `node`, within `context`, in which no lane is
/// off and no statement is left out, so far as that is convex. Null if there is
/// nothing to gain by code of their own.
isl::set findSteadyState(const Plan &plan, const Node &node,
                         const isl::set &context);

} // namespace mlir::nu

#endif // NU_LIB_TRANSFORMS_GENERATOR_EMISSION_H
