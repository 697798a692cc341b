//===- Sizes.cpp - Whether the sizes at hand suit the schedule ------------===//

#include "Emission.h"

#include "Nu/Analysis/Cost.h"
#include "Nu/Analysis/Legality.h"
#include "Nu/Analysis/Strides.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::nu;

/// Fewer iterations than these do not repay the guard, or an allocation too.
constexpr int64_t minIterations = 256;
constexpr int64_t minIterationsWithHeap = 4096;
/// Where threads are the only gain, less arithmetic than this does not get
/// them.
constexpr double minCyclesOnThreads = 40000;
/// Data below these sizes stays in the caches of every target. The tiles of a
/// line are for the first cache, and those of a grid for the second.
constexpr int64_t smallestL1Bytes = 32 << 10;
constexpr int64_t smallestL2Bytes = 256 << 10;
/// In a smaller table, the tiles on the diagonal are most of the work.
constexpr int64_t minIterationsOfIntervals = 1 << 19;
/// A masked vector costs about as much as this many scalar iterations.
constexpr int64_t minLanes = 6;
/// Where vectors save an iteration more than this, a gather hardly counts.
constexpr double maxCheapCycles = 12;
/// A buffer may always take this much, however small the arrays.
constexpr int64_t freeScratchBytes = 4 << 20;

/// Whether all that `leaf` has over LLVM's own vector loop is tiles of time,
/// which save cache misses and nothing else.
static bool isOnlyTiledInTime(const Schedule &schedule, const Leaf &leaf) {
  return leaf.getVectorLane() &&
         leaf.lanes.back().loop == leaf.levels.back().loop &&
         llvm::count_if(leaf.levels, [&](const Level &level) {
           return !schedule[level.loop].source;
         }) > 1;
}

static bool hasWhileInLanes(const Leaf &leaf) {
  return leaf.getVectorLane() && llvm::any_of(leaf.statement->findLiveOps(),
                                              llvm::IsaPred<scf::WhileOp>);
}

/// Roughly how many bytes of the user's arrays the region touches.
static Value emitFootprint(Emission &emission) {
  ImplicitLocOpBuilder &builder = emission.builder;
  Value total = emission.indices.getConstant(0);
  for (const Array &array : emission.model.arrays) {
    if (array.isScratch())
      continue;
    Value bytes = emission.indices.getConstant(getBytes(array.elementType));
    for (const Term &term : array.dimensions)
      bytes = builder.createOrFold<arith::MulIOp>(
          emission.indices.emitVolume(term.values, 1), bytes);
    total = builder.createOrFold<arith::AddIOp>(bytes, total);
  }
  return total;
}

/// Whether the loop that `leaf` takes its vector lanes from fills enough of
/// them.
static Value emitFillsLanes(Emission &emission, const Leaf &leaf) {
  IndexEmitter &indices = emission.indices;
  const Lane *lane = leaf.getVectorLane();
  const Statement &statement = *leaf.statement;
  const auto *source =
      llvm::find(statement.loops,
                 lane ? emission.plan.schedule[lane->loop].source : nullptr);
  if (source == statement.loops.end())
    return indices.getBool(true);
  unsigned depth = source - statement.loops.begin();
  // A row that is updated in place first waits for the masked store that ended
  // the row before it.
  bool waitsForTail =
      lane->loop == leaf.levels.back().loop &&
      llvm::any_of(statement.accesses, [&](const Access &access) {
        return !access.isWrite && writesNear(statement, access);
      });
  int64_t needed =
      waitsForTail ? 3 * lane->count
                   : std::clamp(minLanes, lane->count / 4, lane->count / 2 + 1);
  // With some lanes off, cells that are not adjacent are gathered one by one.
  if (getArithmeticCycles(statement) -
          getArithmeticCycles(statement, lane->count) /
              static_cast<double>(lane->count) <
      maxCheapCycles)
    for (const Access &access : statement.accesses)
      if (!access.array->isScratch() && access.subscripts &&
          std::abs(getElementStride(access, depth).value_or(2)) > 1 &&
          !llvm::any_of(leaf.levels, [&](const Level &level) {
            return llvm::is_contained(emission.plan.schedule[level.loop].staged,
                                      access.array);
          }))
        needed = std::max(needed, lane->count);
  auto hasTrips = [&](unsigned d, int64_t trips) {
    return emission.builder.createOrFold<arith::CmpIOp>(
        arith::CmpIPredicate::uge, indices.emitVolume(statement.domain, d + 1),
        emission.builder.createOrFold<arith::MulIOp>(
            indices.emitVolume(statement.domain, d),
            indices.getConstant(trips)));
  };
  // Lanes that trail one another are slow until the last has started.
  const Level &inner = leaf.levels.back();
  if (depth + 2 == statement.loops.size() && inner.loop != lane->loop &&
      involves(inner.time, depth) && involves(inner.time, depth + 1) &&
      !isIndependent(emission.plan.schedule, inner.loop) &&
      llvm::any_of(statement.accesses, [&](const Access &access) {
        return access.isWrite && !access.array->isScalar &&
               movesWith(access, depth + 1);
      }))
    return indices.emitAnd(hasTrips(depth, lane->count),
                           hasTrips(depth + 1, 8 * lane->count));
  return hasTrips(depth, needed);
}

Value nu::emitScratchLimit(Emission &emission) {
  return emission.builder.createOrFold<arith::AddIOp>(
      emitFootprint(emission), emission.indices.getConstant(freeScratchBytes));
}

Value nu::emitIsLarge(Emission &emission) {
  ImplicitLocOpBuilder &builder = emission.builder;
  IndexEmitter &indices = emission.indices;
  auto isAtLeast = [&](Value value, int64_t min) {
    return builder.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::uge, value,
                                               indices.getConstant(min));
  };
  const Schedule &schedule = emission.plan.schedule;
  size_t deepest = 0;
  for (const Leaf &leaf : schedule.leaves)
    deepest = std::max(deepest, leaf.statement->loops.size());
  auto busiest =
      llvm::make_filter_range(schedule.leaves, [&](const Leaf &leaf) {
        return leaf.statement->loops.size() == deepest;
      });
  if (llvm::all_of(busiest, [&](const Leaf &leaf) {
        return isOnlyTiledInTime(schedule, leaf);
      }))
    return isAtLeast(emitFootprint(emission),
                     deepest > 2 ? smallestL2Bytes : smallestL1Bytes);

  Value iterations = indices.getConstant(0);
  for (const Statement *statement : emission.model.source)
    iterations = builder.createOrFold<arith::AddIOp>(
        indices.emitVolume(statement->domain, statement->loops.size()),
        iterations);
  bool usesHeap = llvm::any_of(emission.plan.buffers, [](const auto &entry) {
    return !entry.second.isOnStack();
  });
  int64_t needed = usesHeap ? minIterationsWithHeap : minIterations;
  if (llvm::all_of(busiest, hasWhileInLanes))
    needed /= static_cast<int64_t>(typicalTripCount);
  auto packsInWavefronts = [&](const Leaf &leaf) {
    return llvm::any_of(leaf.levels,
                        [&](const Level &level) {
                          return !schedule[level.loop].source &&
                                 schedule[level.loop].isRenumbered;
                        }) &&
           llvm::any_of(leaf.levels, [&](const Level &level) {
             return !schedule[level.loop].staged.empty();
           });
  };
  if (llvm::any_of(schedule.leaves, packsInWavefronts))
    needed = minIterationsOfIntervals;
  bool isForThreads = addsOnlyThreads(schedule);
  if (isForThreads) {
    double cycles = 0.01;
    for (const Leaf &leaf : schedule.leaves)
      if (!leaf.levels.empty())
        cycles = std::max(cycles, getCyclesAsWritten(schedule, leaf));
    needed =
        std::max(needed, static_cast<int64_t>(minCyclesOnThreads / cycles));
  }
  Value isLarge = isAtLeast(iterations, needed);
  // One thread would not make up for the pass over the subscripts.
  if (isForThreads && !emission.model.inspected.empty())
    isLarge = emission.emitIfOrZero(isLarge, [&] {
      return isAtLeast(ThreadCountOp::create(builder, builder.getIndexType()),
                       2);
    });

  Value fillsLanes;
  for (const Leaf &leaf : busiest)
    if (leaf.getVectorLane())
      fillsLanes =
          indices.emitOr(fillsLanes ? fillsLanes : indices.getBool(false),
                         emitFillsLanes(emission, leaf));
  return fillsLanes ? indices.emitAnd(isLarge, fillsLanes) : isLarge;
}
