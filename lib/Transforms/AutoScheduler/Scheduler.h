//===- Scheduler.h - The auto-scheduler's state and strategies ------------===//

#ifndef NU_LIB_TRANSFORMS_AUTOSCHEDULER_SCHEDULER_H
#define NU_LIB_TRANSFORMS_AUTOSCHEDULER_SCHEDULER_H

#include "Profile.h"

#include "Nu/Analysis/Legality.h"
#include "Nu/Transforms/Script.h"

#include <map>

namespace mlir::nu {

/// A size that only the run knows counts as `unknownTripCount`, which must
/// pass.
constexpr int64_t minIterationsOnThreads = 1000;

/// A script for one machine.
class Scheduler : public Script {
public:
  Scheduler(const Schedule &schedule, const Machine &machine)
      : Script(schedule), machine(&machine) {}

  Profile getProfile(const Leaf &leaf) const;
  /// Those of the leaves of `loop` that do most of its work, the busiest first.
  SmallVector<Profile, 1> getMainProfiles(LoopId loop) const;

  const Machine *machine;

private:
  /// Each strategy asks for the same leaves' trip counts, which are costly.
  /// They are kept by the addresses of a leaf's domain and counters, with the
  /// leaf, so that no other object gets those.
  using KnownTrips = std::map<SmallVector<const void *>,
                              std::pair<Leaf, SmallVector<int64_t>>>;
  std::shared_ptr<KnownTrips> knownTrips = std::make_shared<KnownTrips>();
};

/// Schedules `loop` and everything in it, by the first strategy that fits.
void scheduleLoop(Scheduler &scheduler, LoopId loop);
/// Does so for each loop in `parent`.
void scheduleBody(Scheduler &scheduler, const Node &parent);

/// Makes kernels of `loop` or of the loops in it: the strategy for a device.
void offloadLoop(Scheduler &scheduler, LoopId loop);
/// Makes one kernel of `root`, with a grid of some of the `free` loops.
bool makeKernel(Scheduler &scheduler, LoopId root, ArrayRef<LoopId> free);
/// The same for ranks, which share one of those loops, or else a reduction.
bool spreadNest(Scheduler &scheduler, LoopId root, ArrayRef<LoopId> free);
/// One of `leaves` that leaves much of their work on the host.
const Leaf *findBusyHostLeaf(const Schedule &schedule, ArrayRef<Leaf> leaves);

/// Shares `loop` among threads, if it is independent, large enough, and not on
/// threads already.
bool shareAmongThreads(Scheduler &scheduler, LoopId loop, double iterations);

//===----------------------------------------------------------------------===//
// Strategies. Each leaves the schedule as it was if it returns false.
//===----------------------------------------------------------------------===//

/// The shape of a vectorised nest.
struct Kernel {
  LoopId root;
  /// The loop whose iterations are lanes.
  LoopId vector;
  /// The loop whose iterations are the rows of a register tile, if they share
  /// loads.
  std::optional<LoopId> rows;
  /// The loops that hold all the leaves, in their new order.
  SmallVector<LoopId> order;
};

/// Finds the cheapest loop to vectorise among those that hold all the leaves of
/// `loop`, if that beats leaving the choice to the inner loops.
std::optional<Kernel> planKernel(const Scheduler &scheduler, LoopId loop);
/// Applies a plan, with cache tiles, packing and threads.
bool buildKernel(Scheduler &scheduler, const Kernel &kernel);

/// Sweeps in a time loop: skewed tiles, run in wavefronts.
bool tileTime(Scheduler &scheduler, LoopId loop);
/// Recurrences along both outer loops: the same, with rows interleaved.
bool runInWavefronts(Scheduler &scheduler, LoopId loop);
/// The same for a device: single iterations, one diagonal after another.
bool runInDiagonals(Scheduler &scheduler, LoopId loop);

/// Skews the first of the loops `tiles` by the others, and shares the second
/// among threads.
bool shareDiagonals(Scheduler &scheduler, ArrayRef<LoopId> tiles);
/// Dynamic programmes over intervals: tiles, in which most split points make a
/// product.
bool blockIntervals(Scheduler &scheduler, LoopId loop);

/// Factorisations and solves: blocks along the diagonal, which leave most of
/// the work in independent products.
bool blockAtPivots(Scheduler &scheduler, LoopId loop);
/// Orthogonalisations, where each pivot updates every later column on its own:
/// a block of pivots at a time, while the columns are in the cache.
bool blockTrailingUpdates(Scheduler &scheduler, LoopId loop);
/// Where each row takes in all the finished ones, has each finished row update
/// all the later ones instead. Those are independent.
bool lookRight(Scheduler &scheduler, LoopId loop);
/// Loops that are independent on each side of an outer loop's index.
bool splitAtPivot(Scheduler &scheduler, LoopId loop);

/// Recurrences with costly terms: those run first, a block at a time.
bool runTermsAhead(Scheduler &scheduler, LoopId loop);
/// Makes a sum from `i - r` to `i + r` count from `-r`, so that neighbouring
/// `i` run side by side.
void straightenWindows(Scheduler &scheduler, LoopId loop);
/// Turns `c[i + j] += ...` into a sum for each cell.
void gatherScatteredSums(Scheduler &scheduler, LoopId loop);

/// Lets the updates in `loop` change places where the bits stay the same, or
/// the user allows it. Returns whether there are any.
bool freeReductions(Scheduler &scheduler, LoopId loop);
/// Whether `profile` folds all its iterations from `level` inwards into one
/// cell.
bool foldsEverything(const Profile &profile, unsigned level);
/// Sums of integers, and others whose order is free: partial results on
/// threads.
bool shareReduction(Scheduler &scheduler, LoopId loop);

/// Makes one loop of `loop` and its short rows, such as the colours of a pixel,
/// if the accesses run on from one row into the next.
void collapseShortRows(Scheduler &scheduler, LoopId loop);
/// Arrays that only hand values on, and stores that are overwritten.
void removeTemporaries(Scheduler &scheduler);
/// Adjacent passes over the same arrays.
void fuseStreams(Scheduler &scheduler, const Node &parent);
/// A sequential loop around passes over the same independent rows: one loop
/// over the rows goes outside.
bool liftIndependentLoops(Scheduler &scheduler, LoopId loop);
/// Gives the statements of `loop` that want different schedules their own
/// nests.
bool separateStatements(Scheduler &scheduler, LoopId loop);
/// Expands the scratch arrays that alone keep a loop of this nest sequential.
bool privatizeArrays(Scheduler &scheduler, LoopId loop);
/// Moves the accumulators of long sums into their results.
bool mergeAccumulators(Scheduler &scheduler, LoopId loop);

} // namespace mlir::nu

#endif // NU_LIB_TRANSFORMS_AUTOSCHEDULER_SCHEDULER_H
