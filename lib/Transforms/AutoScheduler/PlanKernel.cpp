//===- PlanKernel.cpp - Chooses the loops of a vector kernel --------------===//

#include "Scheduler.h"

#include "Nu/Analysis/Cost.h"
#include "Nu/Analysis/Records.h"
#include "Nu/Analysis/Strides.h"
#include "Nu/Transforms/Primitives.h"

using namespace mlir;
using namespace mlir::nu;

/// Vectors must promise this much, since the estimates are rough.
constexpr double minSpeedup = 1.2;

namespace {

class KernelPlanner {
public:
  KernelPlanner(const Scheduler &scheduler, LoopId root)
      : scheduler(scheduler), root(root),
        level(scheduler.getNode(root).getLevel()),
        spine(scheduler.schedule.getSpine(root)),
        profiles(scheduler.getMainProfiles(root)) {}

  std::optional<Kernel> plan() const;

private:
  double getCycles(LoopId vector) const;
  double getCyclesOfInnerChoices() const;
  bool keepsLanesTogether(LoopId loop) const;
  bool isBetterLeftToLLVM(LoopId loop, ArrayRef<LoopId> order) const;
  SmallVector<LoopId> getOrder(LoopId vector, std::optional<LoopId> rows) const;
  std::optional<Kernel> check(LoopId vector, std::optional<LoopId> rows) const;

  const Scheduler &scheduler;
  LoopId root;
  unsigned level;
  SmallVector<LoopId> spine;
  SmallVector<Profile, 1> profiles;
};

} // namespace

/// What an iteration spends in functions that are called lane by lane. That is
/// the same in any schedule, and would hide what vectors gain around them.
static double getCallCycles(const Profile &profile) {
  double cycles = 0;
  for (Operation *op : profile.getStatement().findLiveOps())
    if (isa<LibmOp>(op) && getCycles(op, 2) > 2 * getCycles(op))
      cycles += getCycles(op);
  return cycles;
}

static double getVectorCycles(const Profile &profile, LoopId loop,
                              unsigned level) {
  return profile.getVectorCycles(loop, level) - getCallCycles(profile);
}

double KernelPlanner::getCycles(LoopId vector) const {
  double cycles = 0;
  for (const Profile &profile : profiles)
    cycles +=
        profile.getIterations(level) * getVectorCycles(profile, vector, level);
  return cycles;
}

/// The cycles if no loop of the spine is vectorised.
double KernelPlanner::getCyclesOfInnerChoices() const {
  double cycles = 0;
  unsigned innerLevel = level + spine.size();
  for (const Profile &profile : profiles) {
    double best = profile.getScalarCycles(!isIndependent(
                      scheduler.schedule, profile.getLoops().back())) -
                  Profile::scalarShare * getCallCycles(profile);
    for (LoopId loop : profile.getLoops(innerLevel))
      if (double vector = getVectorCycles(profile, loop, innerLevel);
          vector < best && isIndependent(scheduler.schedule, loop))
        best = vector;
    cycles += profile.getIterations(level) * best;
  }
  return cycles;
}

/// False if a short inner loop moves along with `loop`, so that neighbouring
/// iterations would hardly ever be active together.
bool KernelPlanner::keepsLanesTogether(LoopId loop) const {
  const Profile &busiest = profiles.front();
  unsigned own = scheduler.getNode(loop).getLevel();
  const isl::set &points = busiest.getStatement().domain;
  for (unsigned inner = own + 1; inner < busiest.getLoops().size(); ++inner) {
    if (busiest.getTrips(busiest.getLoops()[inner]) > 4 * busiest.getLanes())
      continue;
    Bounds bounds = boundsOf(hullOf(shadowOf(points, inner + 1)), inner);
    auto moves = [&](const isl::aff &bound) { return involves(bound, own); };
    if (llvm::any_of(bounds.lower, moves) && llvm::any_of(bounds.upper, moves))
      return false;
  }
  return true;
}

/// Whether `loop` is innermost in `order` but for short loops, and has a shape
/// that LLVM's own vectoriser does better: it joins the stores of records and
/// of the arms of a condition, makes a version for unit strides, unrolls short
/// rows, and knows when a load would wait for a store.
bool KernelPlanner::isBetterLeftToLLVM(LoopId loop,
                                       ArrayRef<LoopId> order) const {
  const Profile &busiest = profiles.front();
  SmallVector<LoopId> inner(llvm::find(order, loop) + 1, order.end());
  llvm::append_range(inner, busiest.getLoops(level + spine.size()));
  if (llvm::any_of(inner, [&](LoopId other) {
        return busiest.getTrips(other) > maxUnrolledTrips;
      }))
    return false;
  int64_t trips = busiest.getTrips(loop);
  if (trips < 2 * busiest.getLanes() && trips % busiest.getLanes() != 0 &&
      busiest.getLanes() % trips != 0)
    return true;

  SmallVector<Profile, 1> all;
  for (const Leaf &leaf : scheduler.getLeaves(root))
    all.push_back(scheduler.getProfile(leaf));
  DenseMap<Operation *, Field> fields;
  if (inner.empty() && loop == spine.back() && scheduler.isPerfect(root))
    fields =
        findFilledRecords(llvm::map_to_vector(all,
                                              [](const Profile &profile) {
                                                return &profile.getStatement();
                                              }),
                          level + spine.size() - 1);
  for (const Profile &profile : all) {
    // LLVM cannot check at run time what an indirect subscript may reach.
    bool isAffine =
        llvm::all_of(profile.getAccesses(), [](const Access &access) {
          return access.subscripts.has_value();
        });
    DenseSet<const Array *> writtenInArm;
    for (const Access &access : profile.getAccesses()) {
      if (!access.isWrite || access.array->isScratch())
        continue;
      if (profile.getMotion(access, loop) >= Motion::Interleaved &&
          !fields.contains(access.op))
        return true;
      if (isAffine && access.isConditional &&
          !writtenInArm.insert(access.array).second)
        return true;
    }
  }
  return inner.empty() && order == ArrayRef(spine) &&
         carriesValues(scheduler.schedule, loop);
}

/// Sums go innermost, where their cells stay in registers. Without one, so does
/// the loop that walks along the rows which the lanes cut across.
SmallVector<LoopId> KernelPlanner::getOrder(LoopId vector,
                                            std::optional<LoopId> rows) const {
  const Profile &busiest = profiles.front();
  SmallVector<LoopId> sums = busiest.getReductions(level);
  auto isAlongRows = [&](LoopId loop) {
    return llvm::any_of(busiest.getAccesses(), [&](const Access &access) {
      return busiest.getMotion(access, vector) >= Motion::Interleaved &&
             busiest.getMotion(access, loop) == Motion::Contiguous;
    });
  };
  auto rewritesCells = [&](LoopId loop) {
    return llvm::any_of(profiles, [&](const Profile &profile) {
      return llvm::is_contained(profile.getReductions(level), loop);
    });
  };
  auto getRank = [&](LoopId loop) {
    if (loop == vector)
      return 2;
    if (loop == rows)
      return 1;
    if ((busiest.getTrips(loop) <= maxUnrolledTrips || rewritesCells(loop)) &&
        scheduler.getNode(loop).depth > scheduler.getNode(vector).depth)
      return 3;
    return llvm::is_contained(sums, loop) || (sums.empty() && isAlongRows(loop))
               ? 3
               : 0;
  };
  SmallVector<LoopId> order;
  for (int rank = 0; rank <= 3; ++rank)
    for (LoopId loop : spine)
      if (getRank(loop) == rank)
        order.push_back(loop);
  return order;
}

/// False if the lanes of `vector` read each other's sums, through memory, in a
/// triangle that is too large for that to be the exception.
static bool keepsCellsInRegisters(const Scheduler &scheduler, LoopId vector) {
  constexpr int64_t maxTriangle = 64;
  return getTripCount(scheduler.getLeaves(vector).front(),
                      scheduler.getNode(vector).getLevel()) <= maxTriangle ||
         !carriesValues(scheduler.schedule, vector);
}

std::optional<Kernel> KernelPlanner::check(LoopId vector,
                                           std::optional<LoopId> rows) const {
  for (const SmallVector<LoopId> &order : {getOrder(vector, rows), spine}) {
    Scheduler trial = scheduler;
    if (!isBetterLeftToLLVM(vector, order) &&
        (order == spine || (trial.apply(Primitive::Interchange, order) &&
                            keepsCellsInRegisters(trial, vector))) &&
        trial.apply(Primitive::Vectorize, vector, profiles[0].getLanes()) &&
        (!rows || trial.apply(Primitive::Dmine, *rows, 4)))
      return Kernel{root, vector, rows, order};
    // The estimate counts on sums being inside the lanes.
    if (order == spine || rows ||
        llvm::any_of(profiles[0].getReductions(level), [&](LoopId sum) {
          return scheduler.getNode(sum).depth < scheduler.getNode(vector).depth;
        }))
      break;
  }
  return std::nullopt;
}

std::optional<Kernel> KernelPlanner::plan() const {
  const Profile &busiest = profiles.front();
  if (busiest.getLanes() < 2 ||
      llvm::any_of(scheduler.getLeaves(root), [](const Leaf &leaf) {
        return checkVectorForm(*leaf.statement).has_value();
      }))
    return std::nullopt;

  SmallVector<LoopId> sums = busiest.getReductions(level);
  SmallVector<LoopId> free = llvm::filter_to_vector(spine, [&](LoopId loop) {
    return !llvm::is_contained(sums, loop) && busiest.getTrips(loop) > 3 &&
           keepsLanesTogether(loop);
  });
  // Among equals, the inner loop.
  SmallVector<std::tuple<double, int, LoopId>> candidates;
  for (auto [position, loop] : llvm::enumerate(free))
    candidates.emplace_back(getCycles(loop), -static_cast<int>(position), loop);
  llvm::sort(candidates);

  double limit =
      candidates.empty() ? 0 : getCyclesOfInnerChoices() / minSpeedup;
  for (auto [cycles, position, vector] : candidates) {
    for (LoopId rows : llvm::reverse(free)) {
      bool sharesLoads =
          !sums.empty() && rows != vector &&
          llvm::any_of(busiest.getAccesses(), [&](const Access &access) {
            return busiest.isReused(access, vector, rows) &&
                   busiest.getMotion(access, sums.back()) != Motion::Still;
          });
      // A register tile saves most of the loads that the estimate counts.
      if (sharesLoads && cycles / 3 < limit)
        if (std::optional<Kernel> kernel = check(vector, rows))
          return kernel;
    }
    if (cycles < limit)
      if (std::optional<Kernel> kernel = check(vector, std::nullopt))
        return kernel;
    // The other loops must beat what LLVM makes of this one.
    if (vector == spine.back() && scheduler.isPerfect(root) &&
        busiest.isStreaming(level + spine.size() - 1) &&
        busiest.getTrips(vector) >= 2 * busiest.getLanes() &&
        isIndependent(scheduler.schedule, vector))
      limit = std::min(limit, 2 * cycles);
  }
  return std::nullopt;
}

std::optional<Kernel> nu::planKernel(const Scheduler &scheduler, LoopId loop) {
  return KernelPlanner(scheduler, loop).plan();
}
