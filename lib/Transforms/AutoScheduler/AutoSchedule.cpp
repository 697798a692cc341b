//===- AutoSchedule.cpp - The order in which strategies are tried ---------===//

#include "Scheduler.h"

#include "Nu/Transforms/AutoSchedule.h"

#include "llvm/Support/TimeProfiler.h"

using namespace mlir;
using namespace mlir::nu;

void nu::scheduleBody(Scheduler &scheduler, const Node &parent) {
  for (LoopId loop : scheduler.getLoops(parent))
    scheduleLoop(scheduler, loop);
}

/// Leaves `loop` where it is, on threads if it can be.
static void descend(Scheduler &scheduler, LoopId loop) {
  const Profile busiest = scheduler.getMainProfiles(loop).front();
  if (busiest.getTrips(loop) > 1)
    shareAmongThreads(
        scheduler, loop,
        busiest.getIterations(scheduler.getNode(loop).getLevel()));
  fuseStreams(scheduler, scheduler.getNode(loop));
  scheduleBody(scheduler, scheduler.getNode(loop));
}

void nu::scheduleLoop(Scheduler &scheduler, LoopId loop) {
  if (scheduler.schedule.getModel().isl.hasFailed())
    return;
  if (scheduler.machine->hasDevice)
    return offloadLoop(scheduler, loop);
  // Storage first, since it removes dependences. Copies of an array are only
  // worth their memory if they are reused, so the outer loop stays whole.
  if (privatizeArrays(scheduler, loop) &&
      scheduler.schedule.getSpine(loop).size() > 1 &&
      isIndependent(scheduler.schedule, loop))
    return descend(scheduler, loop);

  // A sweep and the norm of its result take one pass over memory.
  if (scheduler.getNode(loop).size() > 1 && scheduler.isPerfect(loop) &&
      llvm::any_of(scheduler.getMainProfiles(loop),
                   [&](const Profile &profile) {
                     return profile.isStreaming(
                         scheduler.getNode(loop).getLevel());
                   }) &&
      shareReduction(scheduler, loop))
    return;
  if (separateStatements(scheduler, loop) || splitAtPivot(scheduler, loop))
    return;

  collapseShortRows(scheduler, loop);
  gatherScatteredSums(scheduler, loop);
  straightenWindows(scheduler, loop);

  // A register tile is the best that a nest can get; blocking may reveal one.
  std::optional<Kernel> kernel = planKernel(scheduler, loop);
  if (kernel && kernel->rows) {
    if (mergeAccumulators(scheduler, loop))
      return scheduleLoop(scheduler, loop);
    if (buildKernel(scheduler, *kernel))
      return;
  }
  bool isSequential = !isIndependent(scheduler.schedule, loop);
  if (isSequential &&
      (tileTime(scheduler, loop) || blockIntervals(scheduler, loop) ||
       blockAtPivots(scheduler, loop) ||
       blockTrailingUpdates(scheduler, loop) || lookRight(scheduler, loop)))
    return;
  // A solve for many right-hand sides has its pivots one loop further in.
  if (SmallVector<LoopId> spine = scheduler.schedule.getSpine(loop);
      !isSequential && spine.size() > 1 &&
      scheduler.getHeight(scheduler.getNode(loop)) == 3 &&
      !isIndependent(scheduler.schedule, spine[1]) &&
      scheduler.getMainProfiles(loop).front().getTrips(loop) >
          maxUnrolledTrips &&
      kernel && !kernel->rows && blockAtPivots(scheduler, loop))
    return;
  if (kernel && buildKernel(scheduler, *kernel))
    return;
  if (isSequential &&
      (shareReduction(scheduler, loop) || runInWavefronts(scheduler, loop) ||
       runTermsAhead(scheduler, loop) || liftIndependentLoops(scheduler, loop)))
    return;
  descend(scheduler, loop);
}

SmallVector<Step> nu::autoSchedule(Schedule &schedule, const Machine &machine) {
  llvm::TimeTraceScope timer("NuChooseSteps");
  Scheduler scheduler(schedule, machine);
  removeTemporaries(scheduler);
  fuseStreams(scheduler, scheduler.schedule.getRoot());
  scheduleBody(scheduler, scheduler.schedule.getRoot());
  schedule = scheduler.schedule;
  return scheduler.steps;
}
