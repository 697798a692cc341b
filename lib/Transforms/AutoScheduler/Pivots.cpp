//===- Pivots.cpp - Nests that depend on a moving row or column -----------===//

#include "Scheduler.h"

#include "Nu/Analysis/Cost.h"

using namespace mlir;
using namespace mlir::nu;

/// A multiple of every register tile's height and width. Larger blocks make the
/// products faster and the panels slower.
constexpr int64_t pivotBlock = 48;

/// Splits the loops in `parent`, and those inside them, where `cuts`
/// has a position for their level.
static bool splitAll(Scheduler &scheduler, LoopId parent, LoopId blocks,
                     const DenseMap<unsigned, int64_t> &cuts) {
  if (auto cut = cuts.find(scheduler.getNode(parent).depth); cut != cuts.end())
    for (LoopId loop : scheduler.getLoops(scheduler.getNode(parent)))
      if (!scheduler.apply(Primitive::Split, loop, {pivotBlock, cut->second},
                           scheduler.getLabel(blocks)))
        return false;
  return llvm::all_of(
      scheduler.getLoops(scheduler.getNode(parent)),
      [&](LoopId loop) { return splitAll(scheduler, loop, blocks, cuts); });
}

/// Takes the statements that `alignLoops` sank out of the loops again.
static void undoSinking(Scheduler &scheduler, LoopId parent) {
  for (LoopId loop : scheduler.getLoops(scheduler.getNode(parent)))
    if (scheduler.getNode(loop).size() > 1)
      scheduler.apply(Primitive::Distribute, loop);
  for (LoopId loop : scheduler.getLoops(scheduler.getNode(parent)))
    undoSinking(scheduler, loop);
}

/// The levels, from `level` inwards, whose counters never fall behind that of
/// the sum.
static SmallVector<unsigned>
findTrailingLevels(const Leaf &leaf, unsigned level, unsigned sumLevel) {
  SmallVector<unsigned> levels;
  for (; level < leaf.levels.size(); ++level)
    if (level != sumLevel &&
        minimumOf(leaf.levels[level].time.sub(leaf.levels[sumLevel].time),
                  leaf.domain) >= 0)
      levels.push_back(level);
  return levels;
}

/// The first of the deepest leaves of `loop` that was not sunk.
static const Leaf &getUpdate(const Scheduler &scheduler, LoopId loop) {
  return *llvm::max_element(
      scheduler.getLeaves(loop), [](const Leaf &a, const Leaf &b) {
        return a.statement->loops.size() < b.statement->loops.size();
      });
}

static bool blockAlignedNest(Scheduler &scheduler, LoopId loop, LoopId sum) {
  unsigned level = scheduler.getNode(loop).getLevel();
  SmallVector<LoopId> order = scheduler.schedule.getSpine(loop);
  if (order.back() != sum) {
    llvm::erase(order, sum);
    order.push_back(sum);
    if (!scheduler.apply(Primitive::Interchange, order))
      return false;
  }
  if (!scheduler.apply(Primitive::Tile, {sum, order[0]}, {pivotBlock, 0}))
    return false;

  LoopId blocks = scheduler.getAncestor(sum, level);
  const Leaf &update = getUpdate(scheduler, blocks);
  DenseMap<unsigned, int64_t> cuts;
  for (unsigned trailing :
       findTrailingLevels(update, level + 1, update.levels.size() - 1))
    cuts[trailing] = pivotBlock + update.levels.back().origin.value_or(0);
  if (!splitAll(scheduler, blocks, blocks, cuts))
    return false;
  undoSinking(scheduler, blocks);
  scheduleBody(scheduler, scheduler.getNode(blocks));
  return true;
}

bool nu::blockAtPivots(Scheduler &scheduler, LoopId loop) {
  unsigned level = scheduler.getNode(loop).getLevel();
  const Leaf &update = getUpdate(scheduler, loop);
  Profile profile = scheduler.getProfile(update);
  SmallVector<LoopId> sums = profile.getReductions(level);
  size_t depth = profile.getLoops(level).size();
  if (depth < 2 || depth > 3 || sums.size() != 1 ||
      profile.getTrips(sums[0]) <= (depth == 2 ? 8 : 2) * pivotBlock)
    return false;
  unsigned sumLevel = scheduler.getNode(sums[0]).getLevel();
  if (findTrailingLevels(update, level, sumLevel).empty())
    return false;

  return scheduler.attempt([&] {
    mergeAccumulators(scheduler, loop);
    return alignLoops(scheduler, loop, depth) && scheduler.isPerfect(loop) &&
           blockAlignedNest(scheduler, loop,
                            scheduler.getAncestor(loop, sumLevel));
  });
}

bool nu::blockTrailingUpdates(Scheduler &scheduler, LoopId loop) {
  constexpr int64_t block = 32;
  unsigned level = scheduler.getNode(loop).getLevel();
  const Leaf &update = getUpdate(scheduler, loop);
  if (update.levels.size() < level + 3 ||
      getTripCount(update, level) <= 2 * block ||
      !llvm::is_contained(findTrailingLevels(update, level, level), level + 1))
    return false;
  LoopId columns = update.levels[level + 1].loop;
  if (!isIndependent(scheduler.schedule, columns))
    return false;

  return scheduler.attempt([&] {
    if (!scheduler.apply(Primitive::Tile, loop, block))
      return false;
    LoopId blocks = scheduler.getAncestor(loop, level);
    int64_t origin =
        scheduler.getLeaves(loop).front().levels[level + 1].origin.value_or(0);
    LoopId trailing = scheduler.schedule.getNumLoops();
    if (!scheduler.apply(Primitive::Split, columns, {block, block + origin},
                         scheduler.getLabel(blocks)) ||
        trailing == scheduler.schedule.getNumLoops())
      return false;
    SmallVector<int64_t> parts = llvm::map_to_vector(
        scheduler.getLeaves(loop), [&](const Leaf &leaf) -> int64_t {
          return leaf.findLevel(trailing).has_value();
        });
    if (!scheduler.apply(Primitive::Distribute, loop, parts) ||
        !scheduler.apply(
            Primitive::Interchange,
            {trailing, scheduler.getAncestor(trailing, level + 1)}) ||
        !isIndependent(scheduler.schedule, trailing))
      return false;
    scheduleBody(scheduler, scheduler.getNode(blocks));
    return true;
  });
}

bool nu::lookRight(Scheduler &scheduler, LoopId loop) {
  unsigned level = scheduler.getNode(loop).getLevel();
  const Leaf &update = getUpdate(scheduler, loop);
  if (update.levels.size() < level + 3 ||
      getTripCount(update, level) < unknownTripCount / 4 ||
      !llvm::is_contained(findTrailingLevels(update, level, level + 1), level))
    return false;
  LoopId pivots = update.levels[level + 1].loop;
  const Statement *statement = update.statement;
  return !isIndependent(scheduler.schedule, pivots) && scheduler.attempt([&] {
    if (!scheduler.apply(Primitive::Interchange, {pivots, loop}))
      return false;
    // What was sunk into the pivots' loop finishes a pivot, and goes first.
    SmallVector<int64_t> parts = llvm::map_to_vector(
        scheduler.getLeaves(loop), [&](const Leaf &leaf) -> int64_t {
          return !leaf.levels[level].isPadding;
        });
    if (!llvm::all_equal(parts) &&
        !scheduler.apply(Primitive::Distribute, loop, parts))
      return false;
    const Leaf *moved =
        llvm::find_if(scheduler.getLeaves(pivots), [&](const Leaf &leaf) {
          return leaf.statement == statement;
        });
    if (!isIndependent(scheduler.schedule, moved->levels[level + 1].loop))
      return false;
    if (!blockTrailingUpdates(scheduler, pivots))
      scheduleBody(scheduler, scheduler.getNode(pivots));
    return true;
  });
}

/// The outer loop, if any, such that no dependence that `loop` carries stays on
/// one side of its counter.
static std::optional<LoopId> findPivot(const Scheduler &scheduler, LoopId loop,
                                       unsigned outerDepth) {
  Node node = scheduler.getNode(loop);
  SmallVector<Pairs> carried;
  for (const Pairs &all : getPairs(scheduler.schedule, node, node.getLevel()))
    if (Pairs pairs = all.wherePositive(all.getDistance(node.getLevel()));
        !pairs.isEmpty())
      carried.push_back(pairs);

  for (unsigned level = 0; level < outerDepth && !carried.empty(); ++level) {
    auto getOffset = [&](const Leaf &leaf) {
      return leaf.levels[node.getLevel()].time.sub(leaf.levels[level].time);
    };
    auto touchesPivot = [&](const Pairs &pairs) {
      isl::aff source = onFirst(getOffset(*pairs.source),
                                pairs.sink->statement->loops.size());
      isl::aff sink = onSecond(getOffset(*pairs.sink),
                               pairs.source->statement->loops.size());
      return pairs.wherePositive(source).isEmpty() &&
             pairs.whereNegative(sink).isEmpty();
    };
    if (llvm::all_of(carried, touchesPivot))
      return scheduler.getAncestor(loop, level);
  }
  return std::nullopt;
}

bool nu::splitAtPivot(Scheduler &scheduler, LoopId loop) {
  Node root = scheduler.getNode(loop);
  if (root.getLevel() == 0)
    return false;
  for (LoopId inner : scheduler.schedule.getSpine(loop)) {
    std::optional<LoopId> pivot = findPivot(scheduler, inner, root.getLevel());
    if (!pivot)
      continue;
    size_t before = scheduler.schedule.leaves.size();
    std::string label = scheduler.getLabel(*pivot);
    // The part that comes first keeps the loop's label.
    if (!scheduler.attempt([&] {
          return scheduler.apply(Primitive::Split, inner, {1, 1}, label) &&
                 scheduler.apply(Primitive::Split, inner, {1, 0}, label) &&
                 scheduler.schedule.leaves.size() > before;
        }))
      continue;
    root.end += scheduler.schedule.leaves.size() - before;
    scheduleBody(scheduler, {root.begin, root.end, root.getLevel()});
    return true;
  }
  return false;
}
