//===- Offload.cpp - Chooses the loops of kernels -------------------------===//

#include "Scheduler.h"

#include "Nu/Analysis/Cost.h"
#include "Nu/Analysis/Kernels.h"
#include "Nu/Transforms/AutoSchedule.h"
#include "Nu/Transforms/Primitives.h"

using namespace mlir;
using namespace mlir::nu;

/// A few long work-items would leave the device idle.
constexpr int64_t minItems = 128;

/// The loops that hold all the leaves of `root`, and that no dependence crosses
/// in whatever order they stand.
static SmallVector<LoopId> findFreeLoops(const Scheduler &scheduler,
                                         LoopId root) {
  Node node = scheduler.getNode(root);
  SmallVector<Pairs> all = getPairs(scheduler.schedule, node, node.getLevel());
  const Profile busiest = scheduler.getMainProfiles(root).front();
  return llvm::filter_to_vector(
      scheduler.schedule.getSpine(root), [&](LoopId loop) {
        unsigned level = scheduler.getNode(loop).getLevel();
        return busiest.getTrips(loop) > 1 &&
               llvm::all_of(all, [&](const Pairs &pairs) {
                 isl::aff distance = pairs.getDistance(level);
                 return pairs.wherePositive(distance).isEmpty() &&
                        pairs.whereNegative(distance).isEmpty();
               });
      });
}

/// Gives the statements of `loop` that share no scalar their own nests, in
/// which more loops may be free.
static bool offloadParts(Scheduler &scheduler, LoopId loop) {
  Node node = scheduler.getNode(loop);
  auto shareScalar = [](const Leaf &a, const Leaf &b) {
    for (const Access &first : a.statement->accesses)
      for (const Access &second : b.statement->accesses)
        if (first.array == second.array && first.array->isScalar)
          return true;
    return false;
  };
  SmallVector<int64_t> parts = findParts(scheduler.schedule, loop, shareScalar);
  if (llvm::all_equal(parts) ||
      !scheduler.apply(Primitive::Distribute, loop, parts))
    return false;
  scheduleBody(scheduler, {node.begin, node.end, node.getLevel()});
  return true;
}

const Leaf *nu::findBusyHostLeaf(const Schedule &schedule,
                                 ArrayRef<Leaf> leaves) {
  constexpr double maxHostShare = 1.0 / 8;
  auto getIterations = [&](const Leaf &leaf) {
    double iterations = 1;
    for (unsigned level = 0; level < leaf.levels.size(); ++level)
      iterations *= static_cast<double>(getTripCount(leaf, level));
    return iterations;
  };
  double offloaded = 0;
  for (const Leaf &leaf : leaves)
    if (isInKernel(schedule, leaf))
      offloaded = std::max(offloaded, getIterations(leaf));
  const Leaf *busiest = nullptr;
  for (const Leaf &leaf : leaves)
    if (!isInKernel(schedule, leaf) &&
        (!busiest || getIterations(leaf) > getIterations(*busiest)))
      busiest = &leaf;
  if (busiest && getIterations(*busiest) > maxHostShare * offloaded)
    return busiest;
  return nullptr;
}

/// Gives each work-item a partial result of the sums and extrema whose order is
/// free. The host combines them.
static bool offloadReduction(Scheduler &scheduler, LoopId loop) {
  constexpr int64_t strip = 256;
  unsigned level = scheduler.getNode(loop).getLevel();
  if (llvm::none_of(scheduler.getLeaves(loop), [&](const Leaf &leaf) {
        return foldsEverything(scheduler.getProfile(leaf), level);
      }))
    return false;
  if (scheduler.machine->hasRanks)
    return spreadNest(scheduler, loop, {});
  return scheduler.attempt([&] {
    if (!freeReductions(scheduler, loop))
      return false;
    const Profile busiest = scheduler.getMainProfiles(loop).front();
    SmallVector<LoopId> spine = scheduler.schedule.getSpine(loop);
    LoopId x = spine.back();
    if (busiest.getTrips(x) < minItems)
      return false;
    // A work-item takes a column, or else a strip.
    if (spine.size() > 1 || scheduler.getHeight(scheduler.getNode(x)) > 1)
      return makeKernel(scheduler, loop, x);
    if (!scheduler.apply(Primitive::Tile, loop, strip))
      return false;
    return scheduler.apply(Primitive::Nuwork,
                           scheduler.getAncestor(loop, level), minItems);
  });
}

/// Gives solvers and recurrences an order in which most of their work is
/// parallel.
static bool offloadReordered(Scheduler &scheduler, LoopId loop) {
  Node node = scheduler.getNode(loop);
  size_t later = scheduler.schedule.leaves.size() - node.end;
  return llvm::any_of(ArrayRef{blockAtPivots, runInDiagonals}, [&](auto *run) {
    // A diagonal writes within every row, so one rank would run all of it.
    if (run == runInDiagonals && scheduler.machine->hasRanks)
      return false;
    return scheduler.attempt([&] {
      const Schedule &schedule = scheduler.schedule;
      return run(scheduler, loop) &&
             !findBusyHostLeaf(schedule, ArrayRef(schedule.leaves)
                                             .drop_front(node.begin)
                                             .drop_back(later));
    });
  });
}

void nu::offloadLoop(Scheduler &scheduler, LoopId loop) {
  // Apart, statements share the copies of an array through global memory, where
  // its size need not be a constant.
  bool hasCopies = privatizeArrays(scheduler, loop);
  SmallVector<LoopId> free = findFreeLoops(scheduler, loop);
  size_t wanted =
      std::min<size_t>(scheduler.getHeight(scheduler.getNode(loop)), 2);
  if ((hasCopies || free.size() < wanted) &&
      (offloadParts(scheduler, loop) || splitAtPivot(scheduler, loop)))
    return;

  const Profile busiest = scheduler.getMainProfiles(loop).front();
  double items = 1;
  for (LoopId each : free)
    items *= static_cast<double>(busiest.getTrips(each));
  if (items >= minItems ? !makeKernel(scheduler, loop, free)
                        : !offloadReduction(scheduler, loop) &&
                              !offloadReordered(scheduler, loop))
    scheduleBody(scheduler, scheduler.getNode(loop));
}

//===----------------------------------------------------------------------===//
// Whether to keep the kernels
//===----------------------------------------------------------------------===//

/// Why the innermost loop of `leaf`, which is on the host, is no kernel.
static Remark explainHostLeaf(const Schedule &schedule, const Leaf &leaf,
                              const Machine &machine) {
  if (!leaf.levels.empty()) {
    Schedule trial = schedule;
    if (Refusal refusal = nuwork(trial, leaf.levels.back().loop, minItems))
      return *refusal;
    if (machine.hasRanks &&
        getTripCount(leaf, leaf.levels.size() - 1) >= minItems)
      return {leaf.statement->loc,
              "no independent loop walks down the rows that it writes"};
  }
  return {leaf.statement->loc, "it has too few iterations to gain"};
}

Refusal nu::checkOffload(const Schedule &schedule, const Machine &machine) {
  if (const Leaf *leaf = findBusyHostLeaf(schedule, schedule.leaves))
    return explainHostLeaf(schedule, *leaf, machine);
  if (!hasKernels(schedule))
    return Remark{schedule.getModel().region.getLoc(), "it has no effect"};
  return machine.hasDeviceLibrary ? std::nullopt : checkOnlyExactMath(schedule);
}
