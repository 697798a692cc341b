//===- MapKernel.cpp - Chooses a grid, its groups and their tiles ---------===//

#include "Scheduler.h"

#include "Nu/Analysis/Cost.h"
#include "Nu/Dialect/DeviceOps.h"
#include "Nu/Transforms/Generate.h"

using namespace mlir;
using namespace mlir::nu;

constexpr int64_t groupItems = 256;
/// Neighbours along x that access memory together.
constexpr int64_t warpItems = 32;
/// A loop this long still has work-items enough after `dmine`, and repays the
/// barriers of staging.
constexpr int64_t longTrips = 128;

/// Up to three of the `free` loops. The last is the one whose neighbouring
/// iterations touch neighbouring memory most often.
static SmallVector<LoopId> chooseGrid(SmallVector<LoopId> free,
                                      const Profile &profile) {
  auto countCoalesced = [&](LoopId loop) {
    int64_t count = 0;
    for (const Access &access : profile.getAccesses())
      if (Motion motion = profile.getMotion(access, loop);
          !access.array->isScratch())
        count += motion == Motion::Contiguous ? 1
                 : motion == Motion::Strided  ? -1
                                              : 0;
    return count;
  };
  LoopId x = *llvm::max_element(llvm::reverse(free), [&](LoopId a, LoopId b) {
    return countCoalesced(a) < countCoalesced(b);
  });
  llvm::erase(free, x);
  while (free.size() >= maxGridRank)
    free.erase(llvm::min_element(free, [&](LoopId a, LoopId b) {
      return profile.getTrips(a) < profile.getTrips(b);
    }));
  free.push_back(x);
  return free;
}

namespace {

/// The strategies for one kernel. Each ends with its `nuwork`.
class Mapper {
public:
  Mapper(Scheduler &scheduler, const Profile &profile, ArrayRef<LoopId> grid)
      : scheduler(scheduler), profile(profile), grid(grid),
        sums(profile.getReductions(scheduler.getNode(grid.back()).depth)) {}

  bool stageProduct();
  bool stageSweep();
  bool interleaveRows();
  bool mapPlainly() { return makeGroups(groupItems, warpItems); }

private:
  bool makeGroups(int64_t items, int64_t width);
  bool isProduct() const;
  bool hasRaggedSums() const;
  bool stage(LoopId loop, int64_t strip,
             function_ref<bool(const Access &)> isWanted);

  Scheduler &scheduler;
  const Profile &profile;
  ArrayRef<LoopId> grid;
  SmallVector<LoopId> sums;
};

} // namespace

/// Shares a group's `items` among the loops, from x outwards. If there are
/// others, x gets `width`.
bool Mapper::makeGroups(int64_t items, int64_t width) {
  SmallVector<int64_t> sizes(grid.size());
  for (size_t d = grid.size(); d-- > 0;) {
    int64_t wanted = d > 0 && d + 1 == grid.size() ? width : items;
    // No device has a long z.
    if (grid.size() - d == maxGridRank)
      wanted = std::min(wanted, warpItems);
    sizes[d] = std::min<int64_t>(wanted,
                                 llvm::PowerOf2Ceil(profile.getTrips(grid[d])));
    items /= sizes[d];
  }
  return scheduler.apply(Primitive::Nuwork, grid, sizes);
}

/// Whether both the rows and the columns of the grid share the terms of a sum.
bool Mapper::isProduct() const {
  auto isReused = [&](LoopId loop, LoopId reuser) {
    return profile.getTrips(reuser) >= longTrips &&
           llvm::any_of(profile.getAccesses(), [&](const Access &access) {
             return profile.isReused(access, loop, reuser);
           });
  };
  return grid.size() >= 2 && !sums.empty() &&
         isReused(grid.end()[-2], grid.back()) &&
         isReused(grid.back(), grid.end()[-2]);
}

/// Whether the bounds of an inner loop differ between work-items. Each cell of
/// a register tile then needs a test of its own.
bool Mapper::hasRaggedSums() const {
  unsigned depth = scheduler.getNode(grid.back()).depth;
  return llvm::any_of(constraintsOf(hullOf(profile.getStatement().domain)),
                      [&](const Constraint &bound) {
                        return involves(bound.expression, depth - grid.size(),
                                        grid.size()) &&
                               involves(bound.expression, depth,
                                        profile.getLoops(depth).size());
                      });
}

/// Cuts `loop` into strips, and stages the wanted reads that move with it.
bool Mapper::stage(LoopId loop, int64_t strip,
                   function_ref<bool(const Access &)> isWanted) {
  SetVector<StringRef> names;
  for (const Access &access : profile.getAccesses())
    if (!access.isWrite && !access.isConditional && access.subscripts &&
        !access.array->isScratch() &&
        profile.getMotion(access, loop) != Motion::Still && isWanted(access))
      names.insert(access.array->name);
  return !names.empty() && scheduler.apply(Primitive::Tile, loop, strip) &&
         llvm::all_of(names,
                      [&](StringRef name) {
                        return scheduler.apply(Primitive::Stage, loop, {},
                                               name);
                      }) &&
         !checkBuffers(scheduler.schedule);
}

/// Gives each work-item a tile of sums in its registers, and each group strips
/// of the operands in its memory.
bool Mapper::stageProduct() {
  constexpr int64_t side = 16, strip = 8;
  constexpr int64_t minTripsForLargeTile = 768;
  constexpr double maxCyclesForLargeTile = 2;
  auto sum = llvm::find_if(llvm::reverse(sums), [&](LoopId loop) {
    return profile.getTrips(loop) >= 2 * strip;
  });
  if (!isProduct() || sum == sums.rend())
    return false;
  LoopId y = grid.end()[-2], x = grid.back();
  // Two groups of such work-items fill the registers of a compute unit.
  bool isLarge =
      !hasRaggedSums() &&
      std::min(profile.getTrips(x), profile.getTrips(y)) >=
          minTripsForLargeTile &&
      getArithmeticCycles(profile.getStatement()) <= maxCyclesForLargeTile;
  int64_t rows = isLarge ? 8 : 4;
  int64_t columns = getLaneBytes(profile.getStatement()) <= 4 ? rows : 4;
  return scheduler.apply(Primitive::Dmine, x, columns) &&
         scheduler.apply(Primitive::Dmine, y, rows) &&
         makeGroups(side * side, side) &&
         stage(*sum, strip, [&](const Access &access) {
           return profile.getMotion(access, x) == Motion::Still ||
                  profile.getMotion(access, y) == Motion::Still;
         });
}

/// Each work-item sweeps a long row: its own, which only the group together can
/// load in whole lines, or one that all share, as in an N-body sum.
bool Mapper::stageSweep() {
  constexpr int64_t items = 128, lineBytes = 64;
  LoopId x = grid.back(), sweep = profile.getLoops().back();
  if (grid.size() > 1 || !llvm::is_contained(sums, sweep) ||
      profile.getTrips(sweep) < longTrips)
    return false;
  auto hasMotion = [&](Motion motion) {
    return llvm::any_of(profile.getAccesses(), [&](const Access &access) {
      return !access.array->isScratch() &&
             profile.getMotion(access, sweep) != Motion::Still &&
             profile.getMotion(access, x) == motion;
    });
  };
  bool hasOwnRows = hasMotion(Motion::Strided);
  if (!hasOwnRows && hasMotion(Motion::Contiguous))
    return false;
  return makeGroups(items, items) &&
         stage(sweep,
               hasOwnRows ? lineBytes / getLaneBytes(profile.getStatement())
                          : items,
               [&](const Access &access) {
                 Motion motion = profile.getMotion(access, x);
                 return motion == Motion::Still ||
                        (motion == Motion::Strided &&
                         profile.getMotion(access, sweep) ==
                             Motion::Contiguous);
               }) &&
         scheduler.apply(Primitive::Unroll, sweep, 4);
}

/// Light work on several rows at once keeps enough loads in flight to fill the
/// bus, and a stencil's rows share some of them. The caches hold the halos.
bool Mapper::interleaveRows() {
  constexpr int64_t rows = 4;
  constexpr double maxCycles = 32, maxInnerIterations = 32;
  if (isProduct())
    return scheduler.apply(Primitive::Dmine, grid.back(), rows) &&
           scheduler.apply(Primitive::Dmine, grid.end()[-2], rows) &&
           mapPlainly();
  auto isCoalescedRead = [&](const Access &access) {
    return !access.isWrite && !access.array->isScratch() &&
           profile.getMotion(access, grid.back()) == Motion::Contiguous;
  };
  const auto *outer = llvm::find_if(grid.drop_back(), [&](LoopId loop) {
    return profile.getTrips(loop) >= longTrips;
  });
  return outer != grid.drop_back().end() &&
         llvm::any_of(profile.getAccesses(), isCoalescedRead) &&
         getArithmeticCycles(profile.getStatement()) <= maxCycles &&
         profile.getIterations(scheduler.getNode(grid.back()).depth) <=
             maxInnerIterations &&
         // The window of a volume needs both, or its loads outrun the cache.
         (sums.size() < maxGridRank || outer + 2 >= grid.end() ||
          scheduler.apply(Primitive::Dmine, outer[1], rows / 2)) &&
         scheduler.apply(Primitive::Dmine, *outer, rows) &&
         makeGroups(groupItems, 2 * warpItems);
}

bool nu::makeKernel(Scheduler &scheduler, LoopId root, ArrayRef<LoopId> free) {
  if (scheduler.machine->hasRanks)
    return spreadNest(scheduler, root, free);
  SmallVector<LoopId> grid = chooseGrid(
      llvm::to_vector(free), scheduler.getMainProfiles(root).front());
  SmallVector<LoopId> spine = scheduler.schedule.getSpine(root);
  SmallVector<LoopId> order = grid;
  llvm::copy_if(spine, std::back_inserter(order),
                [&](LoopId loop) { return !llvm::is_contained(grid, loop); });
  return scheduler.attempt([&] {
    if (order != spine && !scheduler.apply(Primitive::Interchange, order))
      return false;
    const Profile profile = scheduler.getMainProfiles(grid[0]).front();
    Mapper mapper(scheduler, profile, grid);
    return llvm::any_of(ArrayRef{&Mapper::stageProduct, &Mapper::stageSweep,
                                 &Mapper::interleaveRows, &Mapper::mapPlainly},
                        [&](auto strategy) {
                          return scheduler.attempt(
                              [&] { return (mapper.*strategy)(); });
                        });
  });
}
