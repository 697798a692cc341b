//===- Loops.cpp - Scans the domains of a plan, one loop at a time --------===//

#include "Offloading.h"
#include "RecordStores.h"
#include "RowBlocks.h"

#include "Nu/Analysis/Cost.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::nu;

namespace {

/// What is known where code is emitted.
struct Context {
  /// Convex. The values of the enclosing loops are in it.
  isl::set known;
  /// Code for the edges of a domain is rarely run, and gets no further
  /// versions.
  bool isEdge = false;

  Context with(const isl::set &fact) const {
    return {known.intersect(fact), isEdge};
  }
  Context atEdge() const { return {known, true}; }
};

/// From `begin` up to but not including `end`.
struct Span {
  Value begin;
  Value end;
};

class LoopEmitter {
public:
  LoopEmitter(Emission &emission, Storage &storage)
      : emission(emission), plan(emission.plan), builder(emission.builder),
        indices(emission.indices), storage(storage) {}

  void emitBody(const Node &node, const Context &context);

private:
  void emitLoop(const Node &node, const Context &outer);
  void emitIterations(const Node &node, Span span, bool isSingle,
                      const Context &context);
  void emitAroundSteadyState(const Node &node, Span span,
                             const isl::set &steady, const Context &context);
  void emitWhole(const Node &node, Span span, const Context &context);
  Value findEndOfStrips(Span span, int64_t length);
  void emitFor(const Node &node, Span span, function_ref<void()> emit);
  void emitUnrolled(const Node &node, Span span, function_ref<void()> emit);
  void emitDo(const Node &node, Span span, int64_t step,
              function_ref<void(Value)> emit);
  Value emitWork(const Node &node);
  Value add(Value value, int64_t offset) {
    return builder.createOrFold<arith::AddIOp>(value,
                                               indices.getConstant(offset));
  }

  Emission &emission;
  const Plan &plan;
  ImplicitLocOpBuilder &builder;
  IndexEmitter &indices;
  Storage &storage;
  bool isInParallel = false;
};

} // namespace

/// The constraints of the convex `set` that do not involve a dimension.
static isl::set withoutDimension(const isl::set &set, unsigned position) {
  return set.drop_constraints_involving_dims(isl::dim::set, position, 1);
}

void LoopEmitter::emitBody(const Node &node, const Context &context) {
  storage.enter(node.loop);
  RecordStores records(emission, node, context.known);
  llvm::SaveAndRestore current(emission.recordStores, &records);
  for (const Node &child : plan.getChildren(node)) {
    if (isHostCodeAmongKernels(plan, node, child))
      announceHostAccesses(emission, storage, child, context.known);
    if (isKernel(plan, child))
      emitKernel(emission, storage, child, context.known, emitWork(child),
                 [&] { emitLoop(child, context); });
    else if (child.loop)
      emitLoop(child, context);
    else
      emitLeaf(emission, plan.leaves[child.begin], context.known);
  }
}

void LoopEmitter::emitLoop(const Node &node, const Context &outer) {
  unsigned level = node.getLevel();
  Context context{widen(outer.known, node.depth), outer.isEdge};
  isl::set range = isl::set::empty(context.known.space());
  for (const PlacedLeaf &leaf : plan.getLeaves(node))
    range = range.unite(shadowOf(leaf.statement.domain, node.depth));
  range = range.intersect(context.known).coalesce();
  if (!range.is_empty().is_false())
    return;

  // The leaves test whatever this hull lets through.
  isl::basic_set hull = hullOf(range).gist(hullOf(context.known));
  Bounds bounds = boundsOf(hull, level);
  bool isSingle = bounds.lower.size() == 1 && bounds.upper.size() == 1 &&
                  toInteger(bounds.upper[0].sub(bounds.lower[0])) == 0;
  builder.setLoc(plan.schedule[node.loop.value_or(0)].loc);
  emission.emitIf(indices.emitTest(withoutDimension(hull, level)), [&] {
    Span span{
        indices.emitLowest(bounds.lower.empty() ? range : hull, level),
        add(indices.emitHighest(bounds.upper.empty() ? range : hull, level),
            1)};
    auto [first, end] = emission.ownRange.lookup(node.loop.value_or(0));
    if (first)
      span = {arith::MaxSIOp::create(builder, span.begin, first),
              arith::MinSIOp::create(builder, span.end, end)};
    emitIterations(node, span, isSingle && !first, context.with(hull));
  });
}

void LoopEmitter::emitIterations(const Node &node, Span span, bool isSingle,
                                 const Context &context) {
  isl::set steady;
  if (!context.isEdge)
    steady = findSteadyState(plan, node, context.known);
  bool isParallel = plan.schedule[node.loop.value_or(0)].isParallel;
  bool isInnermost =
      llvm::all_of(plan.getLeaves(node), [&](const PlacedLeaf &leaf) {
        return leaf.getDepth() == node.depth;
      });
  if (!steady.is_null() && isInnermost && !isParallel && !isSingle)
    return emitAroundSteadyState(node, span, steady, context);

  if (steady.is_null() && !isSingle)
    return emitWhole(node, span, context);

  auto emitIteration = [&] {
    if (steady.is_null())
      return emitBody(node, context);
    emission.emitIf(
        indices.emitTest(steady), [&] { emitBody(node, context.with(steady)); },
        [&] { emitBody(node, context.atEdge()); });
  };
  if (!isSingle || isParallel)
    return emitFor(node, span, emitIteration);
  indices.dims.push_back(span.begin);
  emitIteration();
  indices.dims.pop_back();
}

/// Gives the steady state a loop of its own, with no test in it.
void LoopEmitter::emitAroundSteadyState(const Node &node, Span span,
                                        const isl::set &steady,
                                        const Context &context) {
  unsigned level = node.getLevel();
  auto clamp = [&](Value value, Value lowest) {
    return builder.createOrFold<arith::MinSIOp>(
        builder.createOrFold<arith::MaxSIOp>(value, lowest), span.end);
  };
  Bounds bounds = boundsOf(hullOf(steady), level);
  isl::set condition = withoutDimension(steady, level);
  bool hasHead = !bounds.lower.empty();
  bool hasTail = !bounds.upper.empty() || !hasHead;

  Span inner = span;
  if (hasHead)
    inner.begin = clamp(indices.emitLowest(steady, level), span.begin);
  if (!bounds.upper.empty())
    inner.end = clamp(add(indices.emitHighest(steady, level), 1), inner.begin);
  // Where there is no steady state, one of the edges takes everything.
  Value exists = indices.emitTest(condition);
  if (hasTail)
    inner.end =
        builder.createOrFold<arith::SelectOp>(exists, inner.end, inner.begin);
  else
    inner.begin =
        builder.createOrFold<arith::SelectOp>(exists, inner.begin, span.end);

  auto emitEdge = [&] { emitBody(node, context.atEdge()); };
  if (hasHead)
    emitFor(node, {span.begin, inner.begin}, emitEdge);
  emitWhole(node, inner, context.with(steady));
  if (hasTail)
    emitFor(node, {inner.end, span.end}, emitEdge);
}

/// Roughly how many cycles the loop at `node` takes on one thread.
Value LoopEmitter::emitWork(const Node &node) {
  // The widest vectors make for the least work, and so the fewest launches.
  constexpr double vectorBytes = 64;
  constexpr double cyclesPerAccess = 1.5;
  constexpr double minCycles = 0.1;
  unsigned deepest = 0;
  for (const PlacedLeaf &leaf : plan.getLeaves(node))
    deepest = std::max(deepest, leaf.getNumDims());
  Value work = indices.getConstant(0);
  for (const PlacedLeaf &leaf : plan.getLeaves(node)) {
    if (leaf.getNumDims() < deepest)
      continue;
    double cycles = getArithmeticCycles(leaf.statement);
    for (const Access &access : leaf.statement.accesses)
      cycles += access.array->isScratch() ? 0 : cyclesPerAccess;
    auto lanesPerVector =
        vectorBytes / static_cast<double>(getLaneBytes(leaf.statement));
    // LLVM vectorises what may be reordered.
    if (leaf.lanes.empty() &&
        llvm::any_of(leaf.statement.accesses, [](const Access &access) {
          return access.reduction.has_value();
        }))
      cycles = getArithmeticCycles(leaf.statement,
                                   static_cast<int64_t>(lanesPerVector)) /
               lanesPerVector;
    for (const Lane &lane : leaf.lanes)
      cycles *= std::max(1.0, static_cast<double>(lane.count) /
                                  (lane.isVector ? lanesPerVector : 1));
    Value volume = indices.emitVolume(leaf.statement.domain, leaf.getDepth());
    work = builder.createOrFold<arith::AddIOp>(
        cycles < 1
            ? builder.createOrFold<arith::DivUIOp>(
                  volume,
                  indices.getConstant(
                      static_cast<int64_t>(1 / (cycles + minCycles)) + 1))
            : builder.createOrFold<arith::MulIOp>(
                  volume,
                  indices.getConstant(1 + static_cast<int64_t>(cycles))),
        work);
  }
  return work;
}

void LoopEmitter::emitDo(const Node &node, Span span, int64_t step,
                         function_ref<void(Value)> emit) {
  const Loop &loop = plan.schedule[node.loop.value_or(0)];
  Value work = loop.isParallel && !isInParallel ? emitWork(node) : nullptr;
  auto op = DoOp::create(builder, loop.loc, span.begin, span.end,
                         indices.getConstant(step), loop.label);
  if (work) {
    op.setParallel(true);
    op.getWorkMutable().assign(work);
  }
  llvm::SaveAndRestore nested(isInParallel, isInParallel || work);
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(op.getBody());
  emit(op.getIndex());
}

/// For an empty span the remainder is negative, and both parts are empty.
Value LoopEmitter::findEndOfStrips(Span span, int64_t length) {
  Value trips = builder.createOrFold<arith::SubIOp>(span.end, span.begin);
  return builder.createOrFold<arith::SubIOp>(
      span.end,
      builder.createOrFold<arith::RemSIOp>(trips, indices.getConstant(length)));
}

/// Emits iterations that all have one version of the body.
void LoopEmitter::emitWhole(const Node &node, Span span,
                            const Context &context) {
  auto emit = [&] { emitBody(node, context); };
  RowBlocks rows(emission, node, context.known);
  if (!rows.isEmpty() && !plan.schedule[node.loop.value_or(0)].isParallel) {
    auto [before, after] = rows.getMargins();
    Span blocks{add(span.begin, before), add(span.end, -after)};
    blocks.end = findEndOfStrips(blocks, rows.count);
    Value hasBlocks = arith::CmpIOp::create(builder, arith::CmpIPredicate::slt,
                                            blocks.begin, blocks.end);
    emission.emitIf(hasBlocks, [&] {
      if (before > 0)
        emitFor(node, {span.begin, blocks.begin}, emit);
      rows.enter(blocks.begin);
      emitDo(node, blocks, rows.count,
             [&](Value first) { rows.emitBlock(first, emit); });
    });
    span.begin =
        arith::SelectOp::create(builder, hasBlocks, blocks.end, span.begin);
  }
  emitFor(node, span, emit);
}

void LoopEmitter::emitUnrolled(const Node &node, Span span,
                               function_ref<void()> emit) {
  auto emitCopies = [&](Value first, int64_t count) {
    for (int64_t copy = 0; copy < count; ++copy) {
      indices.dims.push_back(add(first, copy));
      emit();
      indices.dims.pop_back();
    }
  };
  int64_t factor = plan.schedule[node.loop.value_or(0)].unrollFactor;
  if (factor > 1) {
    Value trips = builder.createOrFold<arith::SubIOp>(span.end, span.begin);
    if (int64_t count = getConstantIntValue(trips).value_or(factor + 1);
        count <= factor)
      return emitCopies(span.begin, count);
    Value middle = findEndOfStrips(span, factor);
    emitDo(node, {span.begin, middle}, factor,
           [&](Value first) { emitCopies(first, factor); });
    span.begin = middle;
  }
  emitDo(node, span, 1, [&](Value index) { emitCopies(index, 1); });
}

void LoopEmitter::emitFor(const Node &node, Span span,
                          function_ref<void()> emit) {
  if (Value counter = emission.gridPoint.lookup(node.loop.value_or(0)))
    return emitWorkItem(emission, counter, span.begin, span.end, emit);
  int64_t chunks = plan.schedule[node.loop.value_or(0)].chunks;
  if (chunks == 1)
    return emitUnrolled(node, span, emit);
  Value trips = arith::MaxSIOp::create(
      builder, arith::SubIOp::create(builder, span.end, span.begin),
      indices.getConstant(0));
  Value length =
      arith::DivSIOp::create(builder, trips, indices.getConstant(chunks));
  // The remainder is one more chunk, so that the body is there only once.
  emitDo(node, {indices.getConstant(0), indices.getConstant(chunks + 1)}, 1,
         [&](Value chunk) {
           Value begin = arith::AddIOp::create(
               builder, span.begin,
               arith::MulIOp::create(builder, chunk, length));
           Value isRemainder =
               arith::CmpIOp::create(builder, arith::CmpIPredicate::eq, chunk,
                                     indices.getConstant(chunks));
           Value end = arith::SelectOp::create(
               builder, isRemainder, span.end,
               arith::AddIOp::create(builder, begin, length));
           emitUnrolled(node, {begin, end}, emit);
         });
}

void nu::emitLoops(Emission &emission, Storage &storage, const Node &node,
                   const isl::set &context) {
  LoopEmitter(emission, storage).emitBody(node, {context});
}
