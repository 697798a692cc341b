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

Refusal nu::checkKernels(const Plan &plan) {
  if (!hasKernels(plan.schedule))
    return std::nullopt;
  if (Refusal refusal = checkKernels(plan.schedule, plan.schedule.getRoot()))
    return refusal;
  for (const PlacedLeaf &leaf : plan.leaves) {
    if (!plan.findGridLevel(leaf))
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
    if (Refusal refusal = checkGrid(plan, kernel))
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

void nu::emitKernel(Emission &emission, const Storage &storage,
                    const Node &node, const isl::set &context, Value work,
                    function_ref<void()> emit) {
  const Plan &plan = emission.plan;
  ImplicitLocOpBuilder &builder = emission.builder;
  unsigned level = node.getLevel();
  ArrayRef<LoopId> loops = ArrayRef(plan.leaves[node.begin].loops)
                               .take_front(getGridDepth(plan, node))
                               .drop_front(level);
  builder.setLoc(plan.schedule[loops[0]].loc);

  SmallVector<Value> firsts, extents;
  SmallVector<int64_t> groupSizes;
  for (auto [position, loop] : llvm::enumerate(loops)) {
    isl::set range = isl::set::empty(widen(context, level + 1).space());
    for (const PlacedLeaf &leaf : plan.getLeaves(node))
      range = range.unite(shadowOf(leaf.statement.domain, level + position + 1)
                              .remove_dims(isl::dim::set, level, position));
    std::tie(firsts.emplace_back(), extents.emplace_back()) =
        emitRange(emission, range.coalesce(), context);
    groupSizes.push_back(plan.schedule[loop].groupSize);
  }

  auto body = std::make_unique<Block>();
  announceKernelAccesses(emission, storage, node, context, firsts[0], *body);
  auto grid = GridOp::create(builder, extents, groupSizes, work, /*apart=*/true,
                             /*sharedBytes=*/nullptr);
  grid.getRegion().push_back(body.release());
  emitGroupRegion(emission, node, context, firsts, grid);
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToEnd(grid.getBody());
  for (auto [loop, first] : llvm::zip_equal(loops, firsts))
    emission.gridPoint[loop] = builder.createOrFold<arith::AddIOp>(
        grid.getBody()->addArgument(first.getType(), grid.getLoc()), first);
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
