//===- Wavefronts.cpp - Skewed tiles for stencils and recurrences ---------===//

#include "Scheduler.h"

#include "Nu/Analysis/Cost.h"
#include "Nu/Analysis/Rows.h"
#include "Nu/Analysis/Strides.h"

using namespace mlir;
using namespace mlir::nu;

/// Steeper skews leave tiles with little to reuse.
constexpr int64_t maxSkew = 16;
/// The first and the last few of them run lane by lane.
constexpr int64_t diagonalsInTile = 1024;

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

bool nu::shareDiagonals(Scheduler &scheduler, ArrayRef<LoopId> tiles) {
  if (!scheduler.machine->hasThreads || scheduler.isInParallel(tiles[0]))
    return true;
  for (LoopId inner : tiles.drop_front())
    if (!scheduler.apply(Primitive::Skew, tiles[0], 1,
                         scheduler.getLabel(inner)))
      return false;
  return scheduler.apply(Primitive::Parallel, tiles[1]);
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
  SmallVector<LoopId> tiles;
  for (unsigned d = 0; d < band.size(); ++d)
    tiles.push_back(scheduler.getAncestor(band[0], level + d));
  return shareDiagonals(scheduler, tiles);
}

bool nu::runInDiagonals(Scheduler &scheduler, LoopId loop) {
  SmallVector<LoopId> band = scheduler.schedule.getSpine(loop);
  auto isFree = [&](LoopId each) {
    return isIndependent(scheduler.schedule, each);
  };
  if (band.size() < 2 || llvm::any_of(band, isFree))
    return false;
  return scheduler.attempt([&] {
    for (size_t inner = 1; inner < band.size(); ++inner)
      for (size_t outer = inner; outer-- > 0;)
        if (!skewTo(scheduler, band[outer], band[inner], 0))
          return false;
    for (LoopId inner : llvm::drop_begin(band))
      if (!scheduler.apply(Primitive::Skew, loop, 1, scheduler.getLabel(inner)))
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
  // Time is a subscript, so each step has planes of its own.
  if (scheduler.getMainProfiles(loop)
          .front()
          .getReductions(scheduler.getNode(loop).getLevel())
          .empty())
    bytes *= 4;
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
    return llvm::all_of(profile.getReductions(level),
                        [&](LoopId sum) { return sum == loop; }) &&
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
  // Recurrences along both loops are a table's, and run along its diagonals.
  if (dimensions == 1 &&
      carriesValues(scheduler.schedule, profiles[0].getLoops().back()))
    return false;

  // Beside another sweep, a recurrence gets no vectors, so it waits for itself
  // and not for memory.
  if (profiles.size() > 1 &&
      llvm::any_of(profiles, [&](const Profile &profile) {
        return carriesValues(scheduler.schedule, profile.getLoops().back());
      }))
    return false;

  auto tile = [&](function_ref<bool(int64_t)> makeBand) {
    SmallVector<int64_t> sizes = chooseTimeTile(scheduler, loop, dimensions);
    if (!makeBand(std::ssize(sizes)))
      return false;

    SmallVector<LoopId> band = scheduler.schedule.getSpine(loop);
    band.resize(sizes.size());
    // Where no value crosses to a neighbour, time can simply run innermost.
    if (getLeastDistance(scheduler, loop, band[1]).value_or(0) >= 0)
      return false;
    // A sweep in place will run along diagonals, which its tiles should not
    // cut.
    if (dimensions == 2 && scheduler.getNode(loop).size() == 1 &&
        !isIndependent(scheduler.schedule, band[1]) &&
        !isIndependent(scheduler.schedule, band[2]) &&
        skewTo(scheduler, band[1], band[2], 1))
      sizes.back() = diagonalsInTile;
    if (!tileInWavefronts(scheduler, band, sizes))
      return false;
    // Within a tile the sweeps part again, so that their loops have no tests.
    if (scheduler.getNode(loop).size() > 1)
      scheduler.apply(Primitive::Distribute, band[1]);
    scheduleBody(scheduler, scheduler.getNode(loop));
    return true;
  };
  // Boundary conditions and sources belong where their cells are.
  auto byOrder = [&](int64_t depth) {
    return alignLoops(scheduler, loop, depth);
  };
  auto byCells = [&](int64_t depth) {
    return !scheduler.isPerfect(loop) &&
           scheduler.apply(Primitive::Align, loop, depth - 1);
  };
  return scheduler.attempt([&] { return tile(byOrder); }) ||
         scheduler.attempt([&] { return tile(byCells); });
}

/// Gives each lane a row, one step behind the row before it, if the rows can
/// then pass through registers.
static bool vectorizeDiagonals(Scheduler &scheduler, ArrayRef<LoopId> band,
                               const Profile &busiest) {
  constexpr int64_t maxBlock = 16;
  // Two vectors hide each other's latency.
  int64_t width = 2 * std::min(busiest.getLanes(), maxBlock);
  SmallVector<int64_t> sizes{4 * width, diagonalsInTile};
  if (busiest.getLanes() < 4 || busiest.getTrips(band[0]) < 2 * width ||
      busiest.getTrips(band[1]) < 4 * width)
    return false;
  bool isLarge = busiest.getTrips(band[0]) > sizes[0] &&
                 busiest.getTrips(band[1]) >= unknownTripCount;
  if (!skewTo(scheduler, band[0], band[1], 1) ||
      (isLarge && !tileInWavefronts(scheduler, band, sizes)) ||
      !scheduler.apply(Primitive::Vectorize, band[0], width))
    return false;
  SmallVector<Statement, 1> placed =
      llvm::map_to_vector<1>(scheduler.getLeaves(band[0]), getPlacedStatement);
  RowUses rows(
      llvm::to_vector_of<const Statement *>(llvm::make_pointer_range(placed)),
      scheduler.getNode(band[1]).getLevel());
  return rows.gathers <= 1 && rows.before > 0 &&
         scheduler.apply(Primitive::Transpose, band[1], width / 2);
}

/// The same for a table that keeps only its last rows, so that a diagonal's
/// cells are adjacent. Each step waits for the stores of the last, and so is
/// wide.
static bool vectorizeRollingRow(Scheduler &scheduler, ArrayRef<LoopId> band,
                                const Profile &busiest) {
  int64_t width = 4 * busiest.getLanes();
  SmallVector<int64_t> sizes{2 * width, diagonalsInTile};
  if (busiest.getTrips(band[0]) < unknownTripCount ||
      busiest.getTrips(band[1]) < unknownTripCount ||
      !scheduler.apply(Primitive::Skew, band[1], 1,
                       scheduler.getLabel(band[0])))
    return false;
  for (const Profile &profile : scheduler.getMainProfiles(band[0]))
    for (const Access &access : profile.getAccesses())
      if (profile.getMotion(access, band[0]) > Motion::Contiguous)
        return false;
  return tileInWavefronts(scheduler, band, sizes) &&
         scheduler.apply(Primitive::Vectorize, band[0], width);
}

/// Tiles `band` if it is large, and then runs `strategy`.
static bool inTiles(Scheduler &scheduler, ArrayRef<LoopId> band,
                    const Profile &busiest, function_ref<bool()> strategy) {
  std::array<int64_t, 2> sizes{128, 512};
  bool isLarge = busiest.getTrips(band[0]) > sizes[0] &&
                 busiest.getTrips(band[1]) > sizes[1];
  return (!isLarge || tileInWavefronts(scheduler, band, sizes)) && strategy();
}

static bool branchesOnData(const Profile &profile) {
  return llvm::any_of(profile.getAccesses(),
                      std::mem_fn(&Access::isConditional));
}

/// Rows that trail one another are independent chains, which hide each other's
/// latency.
static bool interleaveRows(Scheduler &scheduler, ArrayRef<LoopId> band,
                           const Profile &busiest) {
  bool hasSlowOp = llvm::any_of(busiest.getStatement().ops, [](Operation *op) {
    return op->getNumRegions() == 0 && getCycles(op) >= 4;
  });
  // Interleaved branches on data are harder to predict than those of one row.
  bool branches = branchesOnData(busiest);
  int64_t rows = hasSlowOp ? 8 : 4;
  return busiest.getTrips(band[0]) >= rows &&
         busiest.getTrips(band[1]) >= 8 * rows &&
         (branches || skewTo(scheduler, band[0], band[1], 1)) &&
         inTiles(scheduler, band, busiest, [&] {
           return branches ? scheduler.isInParallel(band[0])
                           : scheduler.apply(Primitive::Dmine, band[0], rows);
         });
}

bool nu::runInWavefronts(Scheduler &scheduler, LoopId loop) {
  const Profile busiest = scheduler.getMainProfiles(loop).front();
  auto getSpine = [&] { return scheduler.schedule.getSpine(loop); };
  if (scheduler.getHeight(scheduler.getNode(loop)) == 2 &&
      busiest.getReductions(scheduler.getNode(loop).depth).empty() &&
      !isIndependent(scheduler.schedule, busiest.getLoops().back()) &&
      scheduler.attempt([&] {
        return alignLoops(scheduler, loop, 2) &&
               vectorizeRollingRow(scheduler, getSpine(), busiest);
      }))
    return true;
  SmallVector<LoopId> band = getSpine();
  if (band.size() < 2 || isIndependent(scheduler.schedule, band[1]))
    return false;
  bool isFlat = band.size() == 2 && scheduler.isPerfect(loop);
  band.resize(2);
  if (!isFlat) {
    constexpr int64_t side = 32;
    return busiest.getTrips(band[0]) > side &&
           busiest.getTrips(band[1]) > side && !scheduler.isInParallel(loop) &&
           scheduler.attempt([&] {
             if (!tileInWavefronts(scheduler, band, {side, side}))
               return false;
             scheduleBody(scheduler, scheduler.getNode(band[1]));
             return true;
           });
  }
  return scheduler.attempt([&] {
    // Such as the best score of an alignment.
    freeReductions(scheduler, loop);
    return scheduler.attempt([&] {
      return vectorizeDiagonals(scheduler, band, busiest);
    }) || scheduler.attempt([&] {
      return !branchesOnData(busiest) && inTiles(scheduler, band, busiest, [&] {
        return runTermsAhead(scheduler, band[1]);
      });
    }) || interleaveRows(scheduler, band, busiest);
  });
}
