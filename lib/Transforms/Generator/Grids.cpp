//===- Grids.cpp - The loops that become kernels --------------------------===//

#include "GroupPlan.h"
#include "Offloading.h"

using namespace mlir;
using namespace mlir::nu;

std::optional<unsigned> Plan::findGridLevel(const PlacedLeaf &leaf) const {
  for (auto [level, loop] : llvm::enumerate(leaf.loops))
    if (schedule[loop].groupSize)
      return level;
  return std::nullopt;
}

/// How many loops it takes to reach the last of the grid that `leaf` is in.
static unsigned findGridDepth(const Plan &plan, const PlacedLeaf &leaf) {
  unsigned depth = leaf.getDepth();
  while (depth > 0 && !plan.schedule[leaf.loops[depth - 1]].groupSize)
    --depth;
  return depth;
}

bool nu::isKernel(const Plan &plan, const Node &node) {
  return node.loop &&
         plan.findGridLevel(plan.leaves[node.begin]) == node.getLevel();
}

unsigned nu::getGridDepth(const Plan &plan, const Node &node) {
  return findGridDepth(plan, plan.leaves[node.begin]);
}

Node nu::findSlicedLoop(const Plan &plan, const Node &node) {
  std::optional<LoopId> loop = plan.schedule[node.loop.value_or(0)].spread;
  Node found = node;
  while (loop && found.loop != loop)
    found = *llvm::find_if(plan.getChildren(found), [&](const Node &child) {
      return llvm::any_of(plan.getLeaves(child), [&](const PlacedLeaf &leaf) {
        return llvm::is_contained(leaf.loops, *loop);
      });
    });
  return found;
}

static void addKernels(const Plan &plan, const Node &parent,
                       SmallVectorImpl<Node> &kernels) {
  for (const Node &node : plan.getChildren(parent)) {
    if (isKernel(plan, node))
      kernels.push_back(node);
    else if (node.loop)
      addKernels(plan, node, kernels);
  }
}

SmallVector<Node> nu::findKernels(const Plan &plan) {
  SmallVector<Node> kernels;
  addKernels(plan, plan.getRoot(), kernels);
  return kernels;
}

/// Refuses a kernel whose grid's loops do not all hold all its code, or whose
/// groups cannot stage what they are to.
static Refusal checkGrid(const Plan &plan, const Node &node) {
  auto getGrid = [&](const PlacedLeaf &leaf) {
    return ArrayRef(leaf.loops)
        .take_front(findGridDepth(plan, leaf))
        .drop_front(node.getLevel());
  };
  ArrayRef<LoopId> grid = getGrid(plan.leaves[node.begin]);
  GroupPlan groups(plan, node);
  if (checkGroupSizes(groups.groupSizes) ||
      llvm::any_of(plan.getLeaves(node), [&](const PlacedLeaf &leaf) {
        return getGrid(leaf) != grid;
      }))
    return Remark{plan.schedule[grid[0]].loc,
                  "other steps put code between the loops of the grid"};
  return planGroups(groups);
}

/// Every rank runs the copies around the loop that they share, so those may
/// write only to its own scratch.
static Refusal checkSpread(const Plan &plan, const Node &node) {
  Node sliced = findSlicedLoop(plan, node);
  for (unsigned position = node.begin; position < node.end; ++position)
    for (const Access &access : plan.leaves[position].statement.accesses)
      if ((position < sliced.begin || position >= sliced.end) &&
          access.isWrite &&
          (!access.array->isScratch() ||
           plan.buffers.lookup(access.array).isOnDevice))
        return Remark{plan.schedule[sliced.loop.value_or(0)].loc,
                      llvm::formatv("'{0}' is staged and written outside the "
                                    "loop that the ranks share",
                                    access.array->name)};
  return std::nullopt;
}

Refusal nu::checkKernels(const Plan &plan) {
  if (!hasKernels(plan.schedule))
    return std::nullopt;
  if (Refusal refusal = checkKernels(plan.schedule, plan.schedule.getRoot()))
    return refusal;
  for (const PlacedLeaf &leaf : plan.leaves) {
    std::optional<unsigned> level = plan.findGridLevel(leaf);
    if (!level || plan.schedule[leaf.loops[*level]].spread)
      continue;
    for (const Access &access : leaf.statement.accesses)
      if (const auto *buffer = plan.buffers.find(access.array);
          buffer != plan.buffers.end() && !buffer->second.isOnDevice &&
          !buffer->second.isOnStack())
        return Remark{leaf.statement.loc,
                      llvm::formatv("each work-item needs its own '{0}', whose "
                                    "size is not a constant of at most 16 KB",
                                    access.array->name)};
  }
  for (const Node &kernel : findKernels(plan))
    if (Refusal refusal = isSpread(plan, kernel) ? checkSpread(plan, kernel)
                                                 : checkGrid(plan, kernel))
      return refusal;
  return std::nullopt;
}

Value nu::emitOffloaded(Emission &emission, Value pays,
                        function_ref<Value()> emit) {
  ImplicitLocOpBuilder &builder = emission.builder;
  Value done = emission.emitIfOrZero(
      CanOffloadOp::create(builder, builder.getI1Type(), pays), emit);
  emission.emitIf(
      arith::XOrIOp::create(builder, done, emission.indices.getBool(true)),
      [&] {
        WriteBackOp::create(builder, /*resident=*/true);
        // This one marks where the data would have returned, and may be
        // deferred.
        WriteBackOp::create(builder, /*resident=*/false);
      });
  return done;
}

std::pair<Value, Value> nu::emitRange(Emission &emission, const isl::set &range,
                                      const isl::set &context) {
  ImplicitLocOpBuilder &builder = emission.builder;
  IndexEmitter &indices = emission.indices;
  unsigned level = indices.dims.size();
  Value first = indices.emitLowest(range, level);
  Value last = indices.emitHighest(range, level);
  Value count = builder.createOrFold<arith::AddIOp>(
      builder.createOrFold<arith::SubIOp>(last, first), indices.getConstant(1));
  Value isEntered = indices.emitTest(shadowOf(range, level).gist(context));
  return {first, builder.createOrFold<arith::SelectOp>(isEntered, count,
                                                       indices.getConstant(0))};
}

bool nu::stagesAnything(const Plan &plan, const Node &kernel) {
  return llvm::any_of(plan.getLeaves(kernel), [&](const PlacedLeaf &leaf) {
    return llvm::any_of(
        llvm::drop_begin(leaf.loops, kernel.getLevel()),
        [&](LoopId loop) { return !plan.schedule[loop].staged.empty(); });
  });
}

namespace {

/// One dimension of a grid. Where `isSheared` holds, the counter runs from
/// `first` plus `shear`, which is a function of the counters before it.
struct Axis {
  Value first, extent;
  isl::aff shear;
  Value isSheared;
};

} // namespace

/// The axis for the last dimension of `points`. The box around a band would be
/// mostly empty, so the axis follows a band's edge if that makes it shorter.
static Axis emitAxis(Emission &emission, const isl::set &points,
                     const isl::set &context, bool mayShear) {
  ImplicitLocOpBuilder &builder = emission.builder;
  unsigned level = emission.indices.dims.size(), last = countDims(points) - 1;
  Axis axis;
  std::tie(axis.first, axis.extent) = emitRange(
      emission,
      points.remove_dims(isl::dim::set, level, last - level).coalesce(),
      context);
  Bounds bounds = boundsOf(hullOf(points), last);
  auto moves = [&](const isl::aff &bound) {
    return involves(bound, level, last - level);
  };
  const auto *edge = llvm::find_if(bounds.lower, moves);
  if (!mayShear || edge == bounds.lower.end() ||
      llvm::none_of(bounds.upper, moves))
    return axis;

  SmallVector<isl::aff> sheared;
  for (unsigned d = 0; d < level; ++d)
    sheared.push_back(dimension(points.space(), d));
  sheared.push_back(dimension(points.space(), last).sub(*edge));
  auto [first, extent] = emitRange(
      emission,
      points.apply(tupleOf(points.space(), sheared).as_map()).coalesce(),
      context);
  axis.shear = *edge;
  axis.isSheared = arith::CmpIOp::create(builder, arith::CmpIPredicate::slt,
                                         extent, axis.extent);
  axis.first =
      arith::SelectOp::create(builder, axis.isSheared, first, axis.first);
  axis.extent = arith::MinSIOp::create(builder, extent, axis.extent);
  return axis;
}

/// The values of the outer `depth` loops in which `node` runs anything.
static isl::set findPoints(const Plan &plan, const Node &node,
                           const isl::set &context, unsigned depth) {
  isl::set points = isl::set::empty(widen(context, depth).space());
  for (const PlacedLeaf &leaf : plan.getLeaves(node))
    points = points.unite(shadowOf(leaf.statement.domain, depth));
  return points;
}

static void emitSpread(Emission &emission, const Storage &storage,
                       const Node &node, const isl::set &context, Value work,
                       function_ref<void()> emit) {
  ImplicitLocOpBuilder &builder = emission.builder;
  Node sliced = findSlicedLoop(emission.plan, node);
  Axis axis = emitAxis(emission,
                       findPoints(emission.plan, sliced, context, sliced.depth),
                       context, /*mayShear=*/false);
  auto body = std::make_unique<Block>();
  announceKernelAccesses(emission, storage, node, context, axis.first, *body);
  auto grid = GridOp::create(builder, axis.extent, ArrayRef<int64_t>{1}, work,
                             /*apart=*/true, /*ranges=*/true,
                             /*sharedBytes=*/nullptr);
  grid.getRegion().push_back(body.release());
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToEnd(grid.getBody());
  auto addBound = [&] {
    return builder.createOrFold<arith::AddIOp>(
        grid.getBody()->addArgument(axis.first.getType(), grid.getLoc()),
        axis.first);
  };
  emission.ownRange[sliced.loop.value_or(0)] = {addBound(), addBound()};
  emit();
  emission.ownRange.clear();
}

void nu::emitKernel(Emission &emission, const Storage &storage,
                    const Node &node, const isl::set &context, Value work,
                    function_ref<void()> emit) {
  const Plan &plan = emission.plan;
  ImplicitLocOpBuilder &builder = emission.builder;
  IndexEmitter &indices = emission.indices;
  unsigned level = node.getLevel();
  ArrayRef<LoopId> loops = ArrayRef(plan.leaves[node.begin].loops)
                               .take_front(getGridDepth(plan, node))
                               .drop_front(level);
  builder.setLoc(plan.schedule[loops[0]].loc);
  if (isSpread(plan, node))
    return emitSpread(emission, storage, node, context, work, emit);

  SmallVector<Axis> axes;
  SmallVector<int64_t> groupSizes;
  for (LoopId loop : loops) {
    isl::set points = findPoints(plan, node, context, level + axes.size() + 1);
    // The tiles of a group are for a box of work-items.
    axes.push_back(emitAxis(emission, points, context,
                            /*mayShear=*/!stagesAnything(plan, node)));
    groupSizes.push_back(plan.schedule[loop].groupSize);
  }

  auto body = std::make_unique<Block>();
  announceKernelAccesses(emission, storage, node, context, axes[0].first,
                         *body);
  auto grid = GridOp::create(
      builder, llvm::map_to_vector(axes, std::mem_fn(&Axis::extent)),
      groupSizes, work, /*apart=*/true, /*ranges=*/false,
      /*sharedBytes=*/nullptr);
  grid.getRegion().push_back(body.release());
  emitGroupRegion(emission, node, context,
                  llvm::map_to_vector(axes, std::mem_fn(&Axis::first)), grid);
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToEnd(grid.getBody());
  for (auto [loop, axis] : llvm::zip_equal(loops, axes)) {
    Value index =
        grid.getBody()->addArgument(axis.first.getType(), grid.getLoc());
    Value counter = builder.createOrFold<arith::AddIOp>(index, axis.first);
    if (axis.isSheared)
      counter = arith::SelectOp::create(
          builder, axis.isSheared,
          arith::AddIOp::create(builder, counter, indices.emit(axis.shear)),
          counter);
    indices.dims.push_back(emission.gridPoint[loop] = counter);
  }
  indices.dims.truncate(level);
  emit();
  emission.gridPoint.clear();
}

void nu::emitWorkItem(Emission &emission, Value counter, Value begin, Value end,
                      function_ref<void()> emit) {
  auto compare = [&](arith::CmpIPredicate predicate, Value bound) {
    return arith::CmpIOp::create(emission.builder, predicate, counter, bound);
  };
  Value hasBegun = compare(arith::CmpIPredicate::sge, begin);
  Value isInside = emission.indices.emitAnd(
      hasBegun, compare(arith::CmpIPredicate::slt, end));
  emission.indices.dims.push_back(counter);
  emission.emitIf(isInside, emit);
  emission.indices.dims.pop_back();
}
