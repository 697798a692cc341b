//===- Scheduler.cpp - The auto-scheduler's state -------------------------===//

#include "Scheduler.h"

#include "Nu/Analysis/Cost.h"

using namespace mlir;
using namespace mlir::nu;

Profile Scheduler::getProfile(const Leaf &leaf) const {
  SmallVector<const void *> key{leaf.domain.get()};
  for (const Level &level : leaf.levels)
    key.push_back(level.time.get());
  SmallVector<int64_t> &trips =
      knownTrips->try_emplace(key, leaf, SmallVector<int64_t>())
          .first->second.second;
  while (trips.size() < leaf.levels.size())
    trips.push_back(getTripCount(leaf, trips.size()));
  return {leaf, trips, *machine};
}

SmallVector<Profile, 1> Scheduler::getMainProfiles(LoopId loop) const {
  constexpr double minShare = 1.0 / 8;
  unsigned level = getNode(loop).getLevel();
  SmallVector<Profile, 1> profiles;
  for (const Leaf &leaf : getLeaves(loop)) {
    Profile profile = getProfile(leaf);
    auto *position = llvm::find_if(profiles, [&](const Profile &other) {
      return other.getIterations(level) < profile.getIterations(level);
    });
    profiles.insert(position, std::move(profile));
  }
  while (profiles.back().getIterations(level) <
         minShare * profiles.front().getIterations(level))
    profiles.pop_back();
  return profiles;
}

bool nu::shareAmongThreads(Scheduler &scheduler, LoopId loop,
                           double iterations) {
  return scheduler.machine->hasThreads &&
         iterations >= minIterationsOnThreads &&
         !scheduler.isInParallel(loop) &&
         scheduler.apply(Primitive::Parallel, loop);
}
