//===- Wavefronts.cpp - Skewed tiles for stencils and recurrences ---------===//

#include "Scheduler.h"

#include "Nu/Analysis/Cost.h"

using namespace mlir;
using namespace mlir::nu;

/// Steeper skews leave tiles with little to reuse.
constexpr int64_t maxSkew = 16;

/// The least distance along `inner` of the dependences that `outer` carries, or
/// 1 if that is positive.
static std::optional<int64_t> getLeastDistance(const Scheduler &scheduler,
                                               LoopId outer, LoopId inner) {
  Node node = scheduler.getNode(outer);
  int64_t least = 1;
  for (const Pairs &all : getPairs(scheduler.schedule, node, node.getLevel())) {
    Pairs carried = all.wherePositive(all.getDistance(node.getLevel()));
    if (carried.isEmpty())
      continue;
    std::optional<int64_t> distance =
        minimumOf(carried.getDistance(scheduler.getNode(inner).getLevel()),
                  carried.getSet());
    if (distance.value_or(-maxSkew - 1) < -maxSkew)
      return std::nullopt;
    least = std::min(least, distance.value_or(0));
  }
  return least;
}

/// Skews `inner` until what `outer` carries is at least `distance` along it.
static bool skewTo(Scheduler &scheduler, LoopId outer, LoopId inner,
                   int64_t distance) {
  std::optional<int64_t> least = getLeastDistance(scheduler, outer, inner);
  return least && (*least >= distance ||
                   scheduler.apply(Primitive::Skew, inner, distance - *least,
                                   scheduler.getLabel(outer)));
}

/// Tiles `band`, and shares the tiles of each diagonal among threads.
static bool tileInWavefronts(Scheduler &scheduler, ArrayRef<LoopId> band,
                             ArrayRef<int64_t> sizes) {
  for (size_t inner = 1; inner < band.size(); ++inner)
    for (size_t outer = inner; outer-- > 0;)
      if (!skewTo(scheduler, band[outer], band[inner], 0))
        return false;
  unsigned level = scheduler.getNode(band[0]).getLevel();
  if (!scheduler.apply(Primitive::Tile, band, sizes))
    return false;
  if (scheduler.isInParallel(band[0]))
    return true;

  auto getTiles = [&](unsigned d) {
    return scheduler.getAncestor(band[0], level + d);
  };
  for (unsigned d = 1; d < band.size(); ++d)
    if (!scheduler.apply(Primitive::Skew, getTiles(0), 1,
                         scheduler.getLabel(getTiles(d))))
      return false;
  return scheduler.apply(Primitive::Parallel, getTiles(1));
}

bool nu::runInDiagonals(Scheduler &scheduler, LoopId loop) {
  SmallVector<LoopId> band = scheduler.schedule.getSpine(loop);
  auto isFree = [&](LoopId each) {
    return isIndependent(scheduler.schedule, each);
  };
  return band.size() > 1 && llvm::none_of(band, isFree) &&
         scheduler.attempt([&] {
           for (size_t inner = 1; inner < band.size(); ++inner)
             for (size_t outer = inner; outer-- > 0;)
               if (!skewTo(scheduler, band[outer], band[inner], 0))
                 return false;
           for (LoopId inner : llvm::drop_begin(band))
             if (!scheduler.apply(Primitive::Skew, loop, 1,
                                  scheduler.getLabel(inner)))
               return false;
           scheduleBody(scheduler, scheduler.getNode(loop));
           return true;
         });
}

/// Tiles of time and of up to two dimensions of space, such that one step of a
/// tile takes a quarter of L2.
static SmallVector<int64_t> chooseTimeTile(const Scheduler &scheduler,
                                           LoopId loop, size_t dimensions) {
  DenseSet<const Array *> arrays;
  int64_t bytes = 0;
  for (const Leaf &leaf : scheduler.getLeaves(loop))
    for (const Access &access : leaf.statement->accesses)
      if (!access.array->isScratch() && arrays.insert(access.array).second)
        bytes += getBytes(access.array->elementType);
  auto fit = [&](int64_t cacheBytes, int64_t rest, int64_t min) {
    return static_cast<int64_t>(llvm::bit_floor<uint64_t>(
        std::max(cacheBytes / (std::max<int64_t>(bytes, 1) * rest), min)));
  };
  const Machine &machine = *scheduler.machine;
  if (dimensions == 1)
    return {128, fit(machine.l1Bytes, 1, 512)};
  if (dimensions == 2)
    return {32, 32, fit(machine.l2Bytes / 4, 32, 128)};
  // Rows stay whole; they are taken to be this long.
  constexpr int64_t rowLength = 128;
  return {16, 16, fit(machine.l2Bytes / 2, 16 * rowLength, 8)};
}

bool nu::tileTime(Scheduler &scheduler, LoopId loop) {
  constexpr int64_t minSteps = 4;
  constexpr int64_t minRowLength = 64;
  unsigned level = scheduler.getNode(loop).getLevel();
  SmallVector<Profile, 1> profiles = scheduler.getMainProfiles(loop);
  size_t dimensions = profiles[0].getLoops(level + 1).size();
  auto isSweep = [&](const Profile &profile) {
    return profile.getReductions(level) == SmallVector{loop} &&
           llvm::all_of(profile.getLoops(level + 1),
                        [&](LoopId inner) {
                          return profile.getTrips(inner) > maxUnrolledTrips;
                        }) &&
           profile.isStreaming(level + 1);
  };
  if (dimensions == 0 || profiles[0].getTrips(loop) < minSteps ||
      profiles[0].getTrips(profiles[0].getLoops().back()) < minRowLength ||
      !llvm::all_of(profiles, isSweep))
    return false;

  return scheduler.attempt([&] {
    SmallVector<int64_t> sizes = chooseTimeTile(scheduler, loop, dimensions);
    if (!alignLoops(scheduler, loop, sizes.size()))
      return false;
    SmallVector<LoopId> band = scheduler.schedule.getSpine(loop);
    band.resize(sizes.size());
    // Where no value crosses to a neighbour, time can simply run innermost.
    if (getLeastDistance(scheduler, loop, band[1]).value_or(0) >= 0 ||
        !tileInWavefronts(scheduler, band, sizes))
      return false;
    // Within a tile the sweeps part again, so that their loops have no tests.
    if (scheduler.getNode(loop).size() > 1)
      scheduler.apply(Primitive::Distribute, band[1]);
    scheduleBody(scheduler, scheduler.getNode(loop));
    return true;
  });
}

bool nu::runInWavefronts(Scheduler &scheduler, LoopId loop) {
  SmallVector<LoopId> band = scheduler.schedule.getSpine(loop);
  if (band.size() < 2 || isIndependent(scheduler.schedule, band[1]))
    return false;
  const Profile busiest = scheduler.getMainProfiles(loop).front();
  bool isFlat = band.size() == 2 && scheduler.isPerfect(loop);
  band.resize(2);
  SmallVector<int64_t> sizes{isFlat ? 128 : 32, isFlat ? 512 : 32};
  bool isLarge = busiest.getTrips(band[0]) > sizes[0] &&
                 busiest.getTrips(band[1]) > sizes[1];
  if (!isFlat)
    return isLarge && !scheduler.isInParallel(loop) && scheduler.attempt([&] {
      if (!tileInWavefronts(scheduler, band, sizes))
        return false;
      scheduleBody(scheduler, scheduler.getNode(band[1]));
      return true;
    });

  // Rows that trail one another are independent chains, which hide each other's
  // latency.
  bool hasSlowOp = llvm::any_of(busiest.getStatement().ops, [](Operation *op) {
    return op->getNumRegions() == 0 && getCycles(op) >= 4;
  });
  int64_t rows = hasSlowOp ? 8 : 4;
  return busiest.getTrips(band[0]) >= rows &&
         busiest.getTrips(band[1]) >= 8 * rows && scheduler.attempt([&] {
           return skewTo(scheduler, band[0], band[1], 1) &&
                  (!isLarge || tileInWavefronts(scheduler, band, sizes)) &&
                  scheduler.apply(Primitive::Dmine, band[0], rows);
         });
}
