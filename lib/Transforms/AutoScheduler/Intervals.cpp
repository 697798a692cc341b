//===- Intervals.cpp - Dynamic programmes over intervals ------------------===//
//
// In `t[i][j] = best over k of t[i][k] + t[k][j]`, the split points `k` that
// lie beyond both the rows and the columns of a tile refer to finished tiles
// alone.
//
//===----------------------------------------------------------------------===//

#include "Scheduler.h"

#include "Nu/Analysis/Cost.h"
#include "Nu/Transforms/Primitives.h"

using namespace mlir;
using namespace mlir::nu;

/// A multiple of every register tile's height and width.
constexpr int64_t side = 48;

namespace {

/// A counter is at least, or at most, `sign` times that of the loop at `level`,
/// plus `offset`.
struct End {
  unsigned level;
  int64_t sign;
  int64_t offset;
};

} // namespace

static const Leaf &getDeepest(const Scheduler &scheduler, LoopId loop) {
  return *llvm::max_element(scheduler.getLeaves(loop),
                            [](const Leaf &a, const Leaf &b) {
                              return a.levels.size() < b.levels.size();
                            });
}

/// The ends of the innermost loop of `leaf`, if the two loops around it give
/// one each.
static std::optional<std::array<End, 2>> findEnds(const Leaf &leaf) {
  unsigned inner = leaf.levels.size() - 1;
  for (unsigned lower : {inner - 1, inner - 2}) {
    unsigned upper = 2 * inner - 3 - lower;
    auto getGap = [&](unsigned level, int64_t sign) {
      return leaf.levels[inner].time.sub(scale(leaf.levels[level].time, sign));
    };
    // One end must grow as its loop runs, and the other shrink.
    std::optional<int64_t> least = minimumOf(getGap(lower, -1), leaf.domain);
    std::optional<int64_t> most = maximumOf(getGap(upper, 1), leaf.domain);
    if (least && most)
      return {{{{lower, -1, *least}, {upper, 1, *most}}}};
  }
  return std::nullopt;
}

/// Splits `sum` where its `end` is for the innermost row or column of a tile,
/// and returns the second part.
static std::optional<LoopId> splitAtTile(Scheduler &scheduler, LoopId sum,
                                         End end) {
  const Leaf &leaf = scheduler.getLeaves(sum).front();
  // The loops over tiles have been put in front.
  const Level &tiles = leaf.levels[end.level];
  std::optional<int64_t> first =
      minimumOf(leaf.levels[end.level + 2].time.sub(scale(tiles.time, side)),
                leaf.domain);
  LoopId second = scheduler.schedule.getNumLoops();
  if (!first ||
      !scheduler.apply(
          Primitive::Split, sum,
          {end.sign * side, end.sign * *first + end.offset + (end.sign > 0)},
          scheduler.getLabel(tiles.loop)) ||
      second == scheduler.schedule.getNumLoops())
    return std::nullopt;
  return second;
}

/// Gives the leaves of `product` a nest of their own at the start of each tile,
/// after what they wait for.
static void hoistProduct(Scheduler &scheduler, LoopId rows, LoopId product) {
  SmallVector<int64_t> parts = findParts(scheduler.schedule, rows);
  int64_t own =
      parts[scheduler.getNode(product).begin - scheduler.getNode(rows).begin];
  if (llvm::count(parts, own) != scheduler.getNode(product).size())
    return;
  scheduler.apply(Primitive::Distribute, rows, parts);
}

/// Takes intervals that come in the order of their lengths by their ends
/// instead. The inner loop may count either end.
static bool orderByEnds(Scheduler &scheduler, MutableArrayRef<LoopId> band) {
  auto subtractEnd = [&] {
    return scheduler.apply(Primitive::Skew, band[0], -1,
                           scheduler.getLabel(band[1])) &&
           findEnds(getDeepest(scheduler, band[0]));
  };
  if (scheduler.attempt([&] {
        return scheduler.apply(Primitive::Reverse, band[1]) && subtractEnd();
      }))
    return true;
  if (!scheduler.apply(Primitive::Interchange, {band[1], band[0]}) ||
      !subtractEnd())
    return false;
  std::swap(band[0], band[1]);
  return true;
}

bool nu::blockIntervals(Scheduler &scheduler, LoopId loop) {
  unsigned level = scheduler.getNode(loop).getLevel();
  SmallVector<LoopId> band = scheduler.schedule.getSpine(loop);
  const Leaf &update = getDeepest(scheduler, loop);
  if (band.size() < 2 || update.levels.size() != level + 3 ||
      getTripCount(update, level + 2) <= 4 * side)
    return false;
  band.resize(2);
  LoopId sum = update.levels.back().loop;
  if (scheduler.getProfile(update).getReductions(level) != SmallVector{sum})
    return false;

  return scheduler.attempt([&] {
    if (isIndependent(scheduler.schedule, band[1]) &&
        !orderByEnds(scheduler, band))
      return false;
    std::optional<std::array<End, 2>> ends =
        findEnds(getDeepest(scheduler, loop));
    if (!ends)
      return false;
    if ((*ends)[0].level != level) {
      std::swap(band[0], band[1]);
      std::swap((*ends)[0].level, (*ends)[1].level);
      if (!scheduler.apply(Primitive::Interchange, band))
        return false;
    }
    mergeAccumulators(scheduler, band[0]);
    freeReductions(scheduler, band[0]);
    if (!scheduler.apply(Primitive::Tile, band, {side, side}))
      return false;
    std::optional<LoopId> product = splitAtTile(scheduler, sum, (*ends)[0]);
    if (!product || !splitAtTile(scheduler, *product, (*ends)[1]))
      return false;
    std::array tiles{scheduler.getAncestor(sum, level),
                     scheduler.getAncestor(sum, level + 1)};
    if (!shareDiagonals(scheduler, tiles))
      return false;
    hoistProduct(scheduler, band[0], *product);
    scheduleBody(scheduler, scheduler.getNode(tiles[1]));
    return true;
  });
}
