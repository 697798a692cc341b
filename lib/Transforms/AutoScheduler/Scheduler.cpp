//===- Scheduler.cpp - The auto-scheduler's state -------------------------===//

#include "Scheduler.h"

using namespace mlir;
using namespace mlir::nu;

SmallVector<Profile, 1> Scheduler::getMainProfiles(LoopId loop) const {
  constexpr double minShare = 1.0 / 8;
  unsigned level = getNode(loop).getLevel();
  SmallVector<Profile, 1> profiles;
  for (const Leaf &leaf : getLeaves(loop)) {
    Profile profile(leaf, *machine);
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
