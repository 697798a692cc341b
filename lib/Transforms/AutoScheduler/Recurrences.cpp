//===- Recurrences.cpp - Loops that are sequential only in part -----------===//

#include "Scheduler.h"

#include "Nu/Analysis/Cost.h"
#include "Nu/Transforms/Primitives.h"

using namespace mlir;
using namespace mlir::nu;

/// Cheaper terms, in scalar cycles, are done while the recurrence waits.
constexpr double minEarlyCycles = 4;
constexpr double accessCycles = 0.5;
/// Work that costs this much even in vectors is worth threads.
constexpr double minCyclesOnThreads = 12;
constexpr int64_t blockOnThreads = 4096;

/// For each leaf of `loop`, 1 if it waits for an earlier iteration, or for a
/// leaf that does, and otherwise 0.
static SmallVector<int64_t> findLateLeaves(const Scheduler &scheduler,
                                           LoopId loop) {
  Node node = scheduler.getNode(loop);
  const Leaf *first = scheduler.getLeaves(loop).data();
  SmallVector<Pairs> all = getPairs(scheduler.schedule, node, node.getLevel());
  SmallVector<int64_t> isLate(node.size());
  for (const Pairs &pairs : all)
    if (pairs.sink <= pairs.source &&
        !pairs.wherePositive(pairs.getDistance(node.getLevel())).isEmpty())
      isLate[pairs.sink - first] = 1;
  // The other dependences point forwards.
  for (const Pairs &pairs : all)
    isLate[pairs.sink - first] |= isLate[pairs.source - first];
  return isLate;
}

bool nu::runTermsAhead(Scheduler &scheduler, LoopId loop) {
  unsigned level = scheduler.getNode(loop).getLevel();
  return scheduler.attempt([&] {
    scheduler.apply(Primitive::Isolate, loop);
    SmallVector<int64_t> isLate = findLateLeaves(scheduler, loop);
    // For an iteration of the loop: early as written, early in vectors, and
    // late.
    double early = 0, inVectors = 0, late = 0;
    double arithmetic = 0;
    int64_t lanes = 1;
    for (auto [leaf, waits] :
         llvm::zip_equal(scheduler.getLeaves(loop), isLate)) {
      Profile profile = scheduler.getProfile(leaf);
      double times = profile.getIterations(level + 1);
      double cycles = times * getArithmeticCycles(*leaf.statement);
      if (waits) {
        // Its terms would need a cell for each iteration of the inner loops
        // too.
        if (leaf.levels.size() > level + 1)
          return false;
        late += cycles;
        continue;
      }
      arithmetic += cycles;
      early +=
          cycles + times * accessCycles *
                       static_cast<double>(leaf.statement->accesses.size());
      inVectors += checkVectorForm(*leaf.statement)
                       ? cycles
                       : times * profile.getVectorCycles(loop, level);
      lanes = std::max(lanes, profile.getLanes());
    }
    bool wantsThreads =
        inVectors >= minCyclesOnThreads && !scheduler.isInParallel(loop);
    if (llvm::all_equal(isLate) || arithmetic < minEarlyCycles ||
        early < late || (!wantsThreads && 2 * inVectors > early))
      return false;

    // The processor overlaps the two parts of a short block by itself.
    int64_t block = wantsThreads ? blockOnThreads : 4 * lanes;
    int64_t trips = getTripCount(scheduler.getLeaves(loop).front(), level);
    if (trips < 2 * lanes || !scheduler.apply(Primitive::Tile, loop, block) ||
        !scheduler.apply(Primitive::Distribute, loop, isLate))
      return false;
    if (wantsThreads || !scheduler.isPerfect(loop) ||
        scheduler.getHeight(scheduler.getNode(loop)) > 1) {
      scheduleLoop(scheduler, loop);
      return true;
    }
    return scheduler.apply(Primitive::Vectorize, loop, lanes);
  });
}

/// A factor such that the write of `profile` stays on its cell along `outer`,
/// once `inner` is skewed by it.
static std::optional<int64_t> findSkew(const Profile &profile, unsigned outer,
                                       unsigned inner) {
  const auto *write =
      llvm::find_if(profile.getAccesses(), std::mem_fn(&Access::isWrite));
  if (write == profile.getAccesses().end() || !write->subscripts ||
      write->array->isScratch())
    return std::nullopt;
  std::optional<int64_t> factor;
  for (const isl::pw_aff &subscript : *write->subscripts) {
    std::optional<int64_t> a = slopeOf(subscript, outer);
    std::optional<int64_t> b = slopeOf(subscript, inner);
    if (a == 0 && b == 0)
      continue;
    if (!a || !b || a == 0 || std::abs(*b) != 1 || factor)
      return std::nullopt;
    factor = *a * *b;
  }
  return factor;
}

void nu::straightenWindows(Scheduler &scheduler, LoopId loop) {
  const Profile busiest = scheduler.getMainProfiles(loop).front();
  for (LoopId sum : busiest.getReductions(scheduler.getNode(loop).depth)) {
    unsigned inner = scheduler.getNode(sum).getLevel();
    Bounds bounds = boundsOf(
        hullOf(shadowOf(busiest.getStatement().domain, inner + 1)), inner);
    for (LoopId outer : scheduler.schedule.getSpine(loop)) {
      if (scheduler.getNode(outer).getLevel() >= inner)
        break;
      auto follows = [&](const isl::aff &bound) {
        return slopeOf(bound, scheduler.getNode(outer).getLevel()) == 1;
      };
      if (llvm::any_of(bounds.lower, follows) &&
          llvm::any_of(bounds.upper, follows) &&
          isIndependent(scheduler.schedule, loop))
        scheduler.apply(Primitive::Skew, sum, -1, scheduler.getLabel(outer));
    }
  }
}

void nu::gatherScatteredSums(Scheduler &scheduler, LoopId loop) {
  if (scheduler.getNode(loop).size() > 1)
    return;
  SmallVector<LoopId> spine = scheduler.schedule.getSpine(loop);
  unsigned level = scheduler.getNode(loop).getLevel();
  for (size_t outer = 0; outer < spine.size(); ++outer)
    for (size_t inner = outer + 1; inner < spine.size(); ++inner)
      if (std::optional<int64_t> factor =
              findSkew(scheduler.getMainProfiles(loop).front(), level + outer,
                       level + inner))
        scheduler.attempt([&] {
          return !isIndependent(scheduler.schedule, spine[outer]) &&
                 isIndependent(scheduler.schedule, spine[inner]) &&
                 scheduler.apply(Primitive::Skew, spine[inner], *factor,
                                 scheduler.getLabel(spine[outer]));
        });
}
