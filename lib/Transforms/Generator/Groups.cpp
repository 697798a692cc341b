//===- Groups.cpp - Kernels whose groups share tiles ----------------------===//
//
// Every work-item must reach every barrier. So the loops around the copies run
// through the iterations of the whole group, and only the code inside them asks
// what its own work-item has to do.
//
//===----------------------------------------------------------------------===//

#include "Offloading.h"
#include "TileCopier.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::nu;

/// A work-item holds at most this much of the next tiles in its registers.
constexpr int64_t maxHeldBytes = 64;
/// Two copies of the tiles must fit the work-group memory of every device.
constexpr int64_t maxDoubledBytes = 32 << 10;
constexpr int64_t maxUnrolledTrips = 16;

namespace {

class GroupEmitter : public WorkItem {
public:
  GroupEmitter(const Emission &host, const GroupPlan &groups);

  /// Fills `body`, and tells how much memory it needs.
  int64_t emit(Block &body, ValueRange firsts, const isl::set &context);

private:
  std::vector<TileCopier> getCopiers(LoopId scope) const;
  bool holdsCopies(const Node &node) const;
  bool fetchesAhead(LoopId scope) const;
  void enterWorkItem(Block &body, ValueRange firsts);

  void emitChildren(const Node &node, const isl::set &context);
  void emitGroupLoop(const Node &node, const isl::set &context);
  void emitFetchingAhead(const Node &node, Value begin, Value end,
                         const isl::set &context);
  void emitOwnCode(const Node &node, unsigned depth, const isl::set &context);
  void emitDo(const Node &node, Value begin, Value end,
              function_ref<void(Value)> emit);
  void emitCopies(const Node &node, const isl::set &context);

  Storage storage;
  std::vector<TileCopier> copiers;
};

} // namespace

GroupEmitter::GroupEmitter(const Emission &host, const GroupPlan &groups)
    : WorkItem(host, groups), storage(emission) {
  for (const GroupTile &tile : groups.tiles)
    copiers.emplace_back(*this, tile);
}

std::vector<TileCopier> GroupEmitter::getCopiers(LoopId scope) const {
  std::vector<TileCopier> own;
  for (const TileCopier &copier : copiers)
    if (copier.tile->scope == scope)
      own.push_back(copier);
  return own;
}

bool GroupEmitter::holdsCopies(const Node &node) const {
  return llvm::any_of(groups.tiles, [&](const GroupTile &tile) {
    return tile.depth >= node.depth &&
           llvm::any_of(groups.plan.getLeaves(node), [&](auto &leaf) {
             return llvm::is_contained(leaf.loops, tile.scope);
           });
  });
}

/// Whether each iteration of `scope` loads the tiles of the next one while it
/// computes. They go to two copies in turn, so one barrier suffices.
bool GroupEmitter::fetchesAhead(LoopId scope) const {
  int64_t held = 0, doubled = 0;
  for (const TileCopier &copier : copiers) {
    doubled += 2 * copier.tile->bytes;
    if (copier.tile->scope == scope)
      held += copier.rounds * copier.width * copier.tile->getCellBytes();
  }
  return !groups.plan.schedule[scope].groupSize && held > 0 &&
         held <= maxHeldBytes && doubled <= maxDoubledBytes;
}

/// Makes the copies that start an iteration of the loop at `node`.
void GroupEmitter::emitCopies(const Node &node, const isl::set &context) {
  std::vector<TileCopier> own = getCopiers(node.loop.value_or(0));
  if (own.empty())
    return;
  if (node.depth > groups.gridDepth)
    SyncOp::create(builder);
  Value zero = indices.getConstant(0);
  for (const TileCopier &copier : own) {
    emitDo(node, zero, indices.getConstant(copier.rounds), [&](Value round) {
      Value held = copier.createHolder();
      copier.fetch(round, held, context);
      copier.put(round, held, zero);
    });
    copier.show(zero);
  }
  SyncOp::create(builder);
}

void GroupEmitter::emitDo(const Node &node, Value begin, Value end,
                          function_ref<void(Value)> emit) {
  const Loop &loop = groups.plan.schedule[node.loop.value_or(0)];
  auto op = DoOp::create(builder, loop.loc, begin, end, indices.getConstant(1),
                         loop.label);
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(op.getBody());
  emit(op.getIndex());
}

/// The iterations of the loop around `tile` in which that loop's own bounds cut
/// nothing off the box.
static isl::set findUncutIterations(const GroupTile &tile) {
  isl::set uncut = isl::set::universe(tile.box[0].start.domain_space());
  isl::space space = uncut.space();
  for (const auto &[bound, isEquality] : constraintsOf(hullOf(tile.cells))) {
    SmallVector<isl::aff> corner;
    for (unsigned d = 0; d < tile.depth; ++d)
      corner.push_back(dimension(space, d));
    for (const Window &window : tile.box)
      corner.push_back(
          addConstant(window.start,
                      slopeOf(bound, corner.size()) < 0 ? window.size - 1 : 0));
    isl::aff least = bound.pullback(tupleOf(space, corner));
    if (!isEquality && involves(least, tile.depth - 1))
      uncut = uncut.intersect(Constraint{least, false}.toSet());
  }
  return uncut;
}

/// The iterations that are uncut, as is the next one.
static isl::set findSteadyIterations(ArrayRef<TileCopier> copiers) {
  isl::set steady = findUncutIterations(*copiers[0].tile);
  for (const TileCopier &copier : copiers.drop_front())
    steady = steady.intersect(findUncutIterations(*copier.tile));
  SmallVector<isl::aff> next;
  for (unsigned d = 0; d < countDims(steady); ++d)
    next.push_back(
        addConstant(dimension(steady.space(), d), d + 1 == countDims(steady)));
  return steady.intersect(steady.preimage(tupleOf(steady.space(), next)));
}

void GroupEmitter::emitFetchingAhead(const Node &node, Value begin, Value end,
                                     const isl::set &context) {
  std::vector<TileCopier> own = getCopiers(node.loop.value_or(0));
  SmallVector<std::tuple<const TileCopier *, Value, Value>> runs;
  for (const TileCopier &copier : own)
    for (int64_t round : llvm::seq(copier.rounds))
      runs.emplace_back(&copier, indices.getConstant(round),
                        copier.createHolder());
  auto fetchFor = [&](Value counter, const isl::set &known) {
    llvm::SaveAndRestore restore(indices.dims);
    indices.dims.back() = counter;
    for (auto [copier, round, held] : runs)
      copier->fetch(round, held, known);
  };
  auto emitIterations = [&](Value from, Value to, const isl::set &ofNext,
                            const isl::set &ofOwn) {
    emitDo(node, from, to, [&](Value counter) {
      indices.dims.back() = counter;
      Value half = compute<arith::AndIOp>(counter, 1);
      for (auto [copier, round, held] : runs)
        copier->put(round, held, half);
      SyncOp::create(builder);
      fetchFor(compute<arith::AddIOp>(counter, 1), ofNext);
      for (const TileCopier &copier : own)
        copier.show(half);
      emitChildren(node, ofOwn);
    });
  };

  llvm::SaveAndRestore restore(indices.dims);
  indices.dims.push_back(begin);
  fetchFor(begin, context);
  if (node.getLevel() > groups.gridDepth)
    SyncOp::create(builder);
  // Most iterations need no tests. What holds at a group's origin is known to
  // its work-items only if it holds anywhere.
  isl::set steady = findSteadyIterations(own);
  Value middle = begin;
  if (!isEmpty(steady) &&
      !boundsOf(hullOf(steady), node.getLevel()).upper.empty()) {
    {
      llvm::SaveAndRestore atOrigin(indices.dims, getDimsOfGroup());
      Value last = indices.emitHighest(steady, node.getLevel());
      middle = arith::SelectOp::create(
          builder, indices.emitTest(steady),
          arith::MinSIOp::create(builder, compute<arith::AddIOp>(last, 1), end),
          begin);
    }
    isl::set ofNext = context;
    for (const TileCopier &copier : own)
      ofNext = ofNext.intersect(findUncutIterations(*copier.tile));
    emitIterations(begin, middle, ofNext,
                   context.intersect(steady.drop_constraints_involving_dims(
                       isl::dim::set, groups.kernel.getLevel(),
                       groups.groupSizes.size())));
  }
  emitIterations(middle, end, context, context);
}

void GroupEmitter::emitGroupLoop(const Node &node, const isl::set &context) {
  isl::set inner = widen(context, node.depth);
  isl::set range = isl::set::empty(inner.space());
  for (const PlacedLeaf &leaf : groups.whole.getLeaves(node))
    range = range.unite(shadowOf(leaf.statement.domain, node.depth));
  Value begin, count;
  {
    llvm::SaveAndRestore atOrigin(indices.dims, getDimsOfGroup());
    std::tie(begin, count) =
        emitRange(emission, groups.getGroupsOf(range), context);
  }
  Value end = builder.createOrFold<arith::AddIOp>(
      begin, compute<arith::MaxSIOp>(count, 0));
  if (fetchesAhead(node.loop.value_or(0)))
    return emitFetchingAhead(node, begin, end, inner);
  emitDo(node, begin, end, [&](Value counter) {
    llvm::SaveAndRestore restore(indices.dims);
    indices.dims.push_back(counter);
    emitCopies(node, inner);
    emitChildren(node, inner);
  });
}

/// Emits a child that holds no copies. A short loop through a register tile is
/// unrolled, so that its loads can run ahead of its arithmetic.
void GroupEmitter::emitOwnCode(const Node &node, unsigned depth,
                               const isl::set &context) {
  auto emitAsUsual = [&] {
    emitLoops(emission, storage, {node.begin, node.end, depth}, context);
  };
  isl::set range = isl::set::empty(widen(context, depth + 1).space());
  for (unsigned position = node.begin; position < node.end; ++position) {
    const PlacedLeaf &leaf = groups.plan.leaves[position];
    if (!groups.runsEverywhere[position] || leaf.lanes.empty() ||
        leaf.getDepth() != depth + 1)
      return emitAsUsual();
    range = range.unite(shadowOf(leaf.statement.domain, depth + 1));
  }
  range = hullOf(range);
  std::optional<Window> strip = findWindow(range);
  if (!strip || strip->size > maxUnrolledTrips)
    return emitAsUsual();

  isl::set known = widen(context, depth + 1);
  isl::aff step = dimension(known.space(), depth).sub(onFirst(strip->start, 1));
  known = known.intersect(isBelow(step, strip->size));
  if (!known.is_subset(range).is_true())
    return emitAsUsual();
  for (int64_t offset : llvm::seq(strip->size)) {
    llvm::SaveAndRestore restore(indices.dims);
    indices.dims.push_back(indices.emit(addConstant(strip->start, offset)));
    emitLoops(emission, storage, node, known);
  }
}

void GroupEmitter::emitChildren(const Node &node, const isl::set &context) {
  storage.enter(node.loop);
  for (const Node &child : groups.plan.getChildren(node)) {
    if (child.loop && holdsCopies(child))
      emitGroupLoop(child, context);
    else
      emitOwnCode(child, node.depth, context);
  }
}

void GroupEmitter::enterWorkItem(Block &body, ValueRange firsts) {
  ArrayRef<int64_t> sizes = groups.groupSizes;
  auto addArguments = [&] {
    return llvm::map_to_vector(firsts, [&](Value first) -> Value {
      return body.addArgument(first.getType(), builder.getLoc());
    });
  };
  origins = addArguments();
  SmallVector<Value> own = addArguments();
  memory = body.addArgument(getGroupMemoryType(builder.getContext()),
                            builder.getLoc());
  item = indices.getConstant(0);
  for (auto [index, size] : llvm::zip_equal(own, sizes))
    item = builder.createOrFold<arith::AddIOp>(
        index, compute<arith::MulIOp>(item, size));

  // Wide loads of work-group memory are fastest if neighbours, or the next but
  // one, read the same address. So pairs take one column of two rows.
  if (sizes.size() == 2 && sizes[0] % 2 == 0 &&
      llvm::any_of(groups.tiles,
                   [](const GroupTile &tile) { return tile.period > 1; })) {
    Value pair = compute<arith::DivUIOp>(item, 2);
    own = {
        arith::AddIOp::create(
            builder,
            compute<arith::MulIOp>(compute<arith::DivUIOp>(pair, sizes[1]), 2),
            compute<arith::RemUIOp>(item, 2)),
        compute<arith::RemUIOp>(pair, sizes[1])};
  }
  for (auto [origin, first, index] : llvm::zip_equal(origins, firsts, own)) {
    origin = builder.createOrFold<arith::AddIOp>(origin, first);
    indices.dims.push_back(arith::AddIOp::create(builder, origin, index));
  }
}

/// Cancels the start of a strip in the subscripts of its unrolled iterations.
static void composeSubscripts(affine::AffineApplyOp apply) {
  AffineMap map = apply.getAffineMap();
  SmallVector<Value> operands = apply.getMapOperands();
  affine::fullyComposeAffineMapAndOperands(&map, &operands);
  affine::canonicalizeMapAndOperands(&map, &operands);
  map = simplifyAffineMap(map);
  apply.setMap(map);
  apply->setOperands(operands);
}

int64_t GroupEmitter::emit(Block &body, ValueRange firsts,
                           const isl::set &context) {
  int64_t bytes = 0;
  for (TileCopier &copier : copiers) {
    copier.offset = bytes;
    bytes += copier.tile->bytes * (fetchesAhead(copier.tile->scope) ? 2 : 1);
  }
  builder.setInsertionPointToEnd(&body);
  enterWorkItem(body, firsts);
  Node node = groups.kernel;
  for (; node.depth < groups.gridDepth; node = groups.plan.getChildren(node)[0])
    storage.enter(node.loop);
  isl::set known = widen(context, node.depth);
  emitCopies(node, known);
  emitChildren(node, known);
  body.walk(composeSubscripts);
  return bytes;
}

void nu::emitGroupRegion(const Emission &emission, const Node &node,
                         const isl::set &context, ValueRange firsts,
                         GridOp grid) {
  GroupPlan groups(emission.plan, node);
  if (!planGroups(groups) && !groups.tiles.empty())
    grid.setSharedBytes(
        GroupEmitter(emission, groups)
            .emit(grid.getGroupRegion().emplaceBlock(), firsts, context));
}
