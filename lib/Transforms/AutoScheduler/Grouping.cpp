//===- Grouping.cpp - Which statements share loops ------------------------===//

#include "Scheduler.h"

#include "Nu/Analysis/Cost.h"
#include "Nu/Transforms/Primitives.h"

using namespace mlir;
using namespace mlir::nu;

static bool shareArray(const Leaf &a, const Leaf &b,
                       function_ref<bool(const Array &)> counts) {
  for (const Access &first : a.statement->accesses)
    for (const Access &second : b.statement->accesses)
      if (first.array == second.array && counts(*first.array))
        return true;
  return false;
}

static bool shareAnyArray(const Leaf &a, const Leaf &b) {
  return shareArray(a, b, [](const Array &) { return true; });
}

bool nu::separateStatements(Scheduler &scheduler, LoopId loop) {
  Node node = scheduler.getNode(loop);
  if (node.size() < 2)
    return false;
  unsigned level = node.getLevel();
  ArrayRef<Leaf> leaves = scheduler.getLeaves(loop);
  SmallVector<Profile, 1> profiles;
  for (const Leaf &leaf : leaves)
    profiles.push_back(scheduler.getProfile(leaf));

  auto isProduct = [&](const Profile &profile) {
    constexpr int64_t minTrips = 32;
    return profile.getLoops(level).size() == 3 &&
           profile.getReductions(level).size() == 1 &&
           llvm::all_of(profile.getLoops(level), [&](LoopId inner) {
             return profile.getTrips(inner) >= minTrips;
           });
  };
  bool hasProduct = llvm::any_of(profiles, isProduct);
  auto belongTogether = [&](const Leaf &a, const Leaf &b) {
    // Apart, they would need a copy of their scratch for every iteration. Only
    // a register tile repays that.
    if (shareArray(a, b, [&](const Array &array) {
          return array.isScalar || (array.isScratch() && !hasProduct);
        }))
      return true;
    const Profile &first = profiles[&a - leaves.data()];
    const Profile &second = profiles[&b - leaves.data()];
    // Deeper work between them would be held in their nest too.
    if (a.levels.size() != b.levels.size() ||
        std::any_of(&a, &b, [&](const Leaf &between) {
          return between.levels.size() > a.levels.size();
        }))
      return false;
    // The second would find the rows of the first gone from the cache.
    if (first.isStreaming(level) && second.isStreaming(level) &&
        countCommonLevels(a, b) < a.levels.size() && shareAnyArray(a, b))
      return true;
    return countCommonLevels(a, b) == a.levels.size() &&
           first.getReductions(level) == second.getReductions(level) &&
           first.getStatement()
               .domain.is_equal(second.getStatement().domain)
               .is_true();
  };
  SmallVector<int64_t> parts =
      findParts(scheduler.schedule, loop, belongTogether);
  if (llvm::all_equal(parts) ||
      !scheduler.apply(Primitive::Distribute, loop, parts))
    return false;
  scheduleBody(scheduler, {node.begin, node.end, level});
  return true;
}

static bool areStreamsOverSamePoints(const Scheduler &scheduler, LoopId first,
                                     LoopId second) {
  unsigned level = scheduler.getNode(first).getLevel();
  if (!scheduler.isPerfect(first) || !scheduler.isPerfect(second))
    return false;
  isl::set points = scheduler.getLeaves(first).front().getPoints();
  bool sharesData = false;
  for (const Leaf &a : scheduler.getLeaves(first))
    for (const Leaf &b : scheduler.getLeaves(second))
      sharesData |= shareAnyArray(a, b);
  auto matches = [&](const Leaf &leaf) {
    isl::set own = leaf.getPoints();
    return countDims(own) == countDims(points) &&
           own.is_equal(points).is_true() &&
           scheduler.getProfile(leaf).isStreaming(level);
  };
  return sharesData && llvm::all_of(scheduler.getLeaves(first), matches) &&
         llvm::all_of(scheduler.getLeaves(second), matches);
}

void nu::fuseStreams(Scheduler &scheduler, const Node &parent) {
  std::optional<LoopId> previous;
  for (LoopId loop : scheduler.getLoops(parent)) {
    // Fusion must not cost the threads or the vectors.
    auto fuseAll = [&] {
      SmallVector<LoopId> first = scheduler.schedule.getSpine(*previous);
      SmallVector<LoopId> second = scheduler.schedule.getSpine(loop);
      return llvm::all_of(llvm::zip(first, second), [&](auto pair) {
        auto [a, b] = pair;
        return scheduler.apply(Primitive::Fuse, {a, b}) &&
               isIndependent(scheduler.schedule, a);
      });
    };
    if (!previous || !areStreamsOverSamePoints(scheduler, *previous, loop) ||
        !scheduler.attempt(fuseAll))
      previous = loop;
  }
}

bool nu::liftIndependentLoops(Scheduler &scheduler, LoopId loop) {
  Node node = scheduler.getNode(loop);
  SmallVector<LoopId> children = scheduler.getLoops(node);
  auto isLong = [&](LoopId inner) {
    return getTripCount(scheduler.getLeaves(inner).front(), node.depth) >=
               unknownTripCount &&
           isIndependent(scheduler.schedule, inner);
  };
  if (children.size() < 2 ||
      children.size() != scheduler.schedule.getChildren(node).size() ||
      scheduler.isInParallel(loop) || !llvm::all_of(children, isLong))
    return false;
  return scheduler.attempt([&] {
    if (!llvm::all_of(llvm::drop_begin(children),
                      [&](LoopId next) {
                        return scheduler.apply(Primitive::Fuse,
                                               {children[0], next});
                      }) ||
        !isIndependent(scheduler.schedule, children[0]) ||
        !scheduler.apply(Primitive::Interchange, {children[0], loop}) ||
        !isIndependent(scheduler.schedule, children[0]))
      return false;
    std::optional<Kernel> kernel = planKernel(scheduler, children[0]);
    return kernel && kernel->vector == children[0] &&
           buildKernel(scheduler, {children[0], children[0], std::nullopt,
                                   scheduler.schedule.getSpine(children[0])});
  });
}

void nu::collapseShortRows(Scheduler &scheduler, LoopId loop) {
  SmallVector<LoopId> spine = scheduler.schedule.getSpine(loop);
  if (spine.size() < 2)
    return;
  const Profile busiest = scheduler.getMainProfiles(loop).front();
  for (auto [outer, inner] : llvm::zip(spine, llvm::drop_begin(spine))) {
    if (busiest.getTrips(inner) >= 2 * busiest.getLanes() ||
        busiest.getTrips(inner) % busiest.getLanes() == 0)
      continue;
    bool isCollapsed = scheduler.attempt([&] {
      if (!scheduler.apply(Primitive::Collapse, {outer, inner}) ||
          !isIndependent(scheduler.schedule, outer))
        return false;
      return llvm::all_of(scheduler.getLeaves(outer), [&](const Leaf &leaf) {
        Profile profile = scheduler.getProfile(leaf);
        return llvm::all_of(profile.getAccesses(), [&](const Access &access) {
          return profile.getMotion(access, outer) <= Motion::Contiguous;
        });
      });
    });
    if (isCollapsed)
      return;
  }
}
