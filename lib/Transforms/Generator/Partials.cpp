//===- Partials.cpp - Partial results for threads and lanes ---------------===//
//
// A partial result belongs to an iteration or a lane, never to a thread, and
// they are combined in order. So the tree is the same on any number of threads.
//
//===----------------------------------------------------------------------===//

#include "Plan.h"

#include "Nu/Analysis/Reductions.h"
#include "Nu/Analysis/Strides.h"

using namespace mlir;
using namespace mlir::nu;

using Kind = arith::AtomicRMWKind;

/// The level of the parallel loop, if its iterations update one cell.
static std::optional<unsigned> findSharedLevel(const Schedule &schedule,
                                               const Leaf &leaf) {
  for (auto [position, level] : llvm::enumerate(leaf.levels))
    if (schedule[level.loop].isParallel &&
        carriesReduction(schedule, leaf, position))
      return position;
  return std::nullopt;
}

/// Whether two lanes or copies of `leaf` update one cell.
static bool meetsInLanes(const Schedule &schedule, const Leaf &leaf) {
  if (leaf.lanes.empty() || leaf.levels.empty())
    return false;
  return llvm::any_of(
      getPairsOfUpdate(schedule, schedule.getNode(leaf.levels.back().loop),
                       leaf, true),
      [&](const Pairs &pairs) {
        return pairs.source == pairs.sink &&
               !pairs.within(leaf.levels.size()).isEmpty();
      });
}

bool nu::needsPartials(const Schedule &schedule, unsigned position) {
  const Leaf &leaf = schedule.leaves[position];
  return llvm::any_of(leaf.statement->accesses,
                      [](const Access &access) {
                        return access.reduction.has_value();
                      }) &&
         (findSharedLevel(schedule, leaf) || meetsInLanes(schedule, leaf));
}

static Value createIdentity(ImplicitLocOpBuilder &builder, Kind kind,
                            Type type) {
  if (kind == Kind::addf)
    return arith::ConstantOp::create(builder, builder.getFloatAttr(type, -0.0));

  return arith::getIdentityValue(kind, type, builder, builder.getLoc());
}

/// Moves `uses` of `placed` to a buffer that lives while the loop at
/// `scope` runs, and has a cell for each point of the dimensions that
/// `isSeparate` accepts.
static Bracket separate(Plan &plan, PlacedLeaf &placed, ArrayRef<Access *> uses,
                        const Node &scope,
                        function_ref<bool(unsigned)> isSeparate) {
  Access home = *uses[0];
  SmallVector<unsigned> kept;
  for (unsigned d = scope.getLevel(); d < placed.getNumDims(); ++d)
    if (movesWith(home, d) || isSeparate(d))
      kept.push_back(d);
  redirectToBuffer(plan, placed, uses, scope.getLevel(), kept);

  Kind kind = home.reduction.value_or(Kind::addf);
  Type type = home.value.getType();
  Location loc = placed.statement.loc;
  ImplicitLocOpBuilder builder(loc, loc.getContext());
  Block *block =
      builder.createBlock(&plan.combiners, {}, {type, type}, {loc, loc});
  Value total = block->getArgument(0);
  Value partial = block->getArgument(1);
  Value combined = arith::getReductionOp(kind, builder, loc, total, partial);

  Companion start(plan, placed, scope.getLevel(), kept);
  // A comparison and `fmax` treat a NaN differently, so no identity serves
  // both.
  // The extremum so far does.
  if (kind == Kind::minnumf || kind == Kind::maxnumf) {
    start.leaf.statement.accesses = {start.project(home, total, false),
                                     start.project(*uses[0], total, true)};
  } else {
    Value identity = createIdentity(builder, kind, type);
    start.leaf.statement.ops = {identity.getDefiningOp()};
    start.leaf.statement.accesses = {start.project(*uses[0], identity, true)};
  }
  Companion end(plan, placed, scope.getLevel(), kept);
  end.leaf.statement.ops = {combined.getDefiningOp()};
  end.leaf.statement.accesses = {end.project(home, total, false),
                                 end.project(*uses[0], partial, false),
                                 end.project(home, combined, true)};
  for (Lane &lane : end.leaf.lanes)
    lane.isVector = false;
  return {scope, start.leaf, end.leaf};
}

Refusal nu::addPartials(Plan &plan, unsigned position, PlacedLeaf &placed,
                        SmallVectorImpl<Bracket> &brackets) {
  const Schedule &schedule = plan.schedule;
  const Leaf &leaf = schedule.leaves[position];
  auto getNode = [&](unsigned level) {
    return schedule.getNode(leaf.levels[level].loop);
  };
  auto isUndisturbed = [&](unsigned level) {
    return getPairsOfUpdate(schedule, getNode(level), leaf, false).empty();
  };
  std::optional<unsigned> shared = findSharedLevel(schedule, leaf);
  bool hasLanes = meetsInLanes(schedule, leaf);
  unsigned innermost = placed.getDepth() - 1;
  if ((shared && !isUndisturbed(*shared)) ||
      (hasLanes && !isUndisturbed(innermost)))
    return Remark{leaf.statement->loc,
                  "the loop uses this result before it is complete"};

  llvm::MapVector<const Array *, SmallVector<Access *>> updates;
  for (Access &access : placed.statement.accesses)
    if (access.reduction)
      updates[access.array].push_back(&access);
  auto isLane = [&](unsigned d) { return d >= placed.getDepth(); };
  for (auto &[array, uses] : updates) {
    if (shared)
      brackets.push_back(
          separate(plan, placed, uses, getNode(*shared), [&](unsigned d) {
            return d == shared ||
                   (hasLanes && innermost == shared && isLane(d));
          }));
    if (innermost == shared || (!hasLanes && (movesWith(*uses[0], innermost) ||
                                              !isUndisturbed(innermost))))
      continue;
    // Registers keep the results through as many loops as stay on the cell.
    unsigned level = innermost;
    while (level > 0 && !movesWith(*uses[0], level - 1, 2) &&
           !schedule[placed.loops[level - 1]].isParallel &&
           isUndisturbed(level - 1))
      --level;
    brackets.push_back(separate(plan, placed, uses, getNode(level), isLane));
  }
  return std::nullopt;
}
