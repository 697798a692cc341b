//===- Groups.cpp - Kernels whose groups share tiles ----------------------===//
//
// Every work-item must reach every barrier. So the loops around the copies run
// through the iterations of the whole group, and only the code inside them asks
// what its own work-item has to do.
//
//===----------------------------------------------------------------------===//

#include "GroupPlan.h"
#include "Offloading.h"

#include "Nu/Dialect/DeviceOps.h"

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

/// How the work-items share the copying of a tile. Each takes a run of `width`
/// cells in each round, and neighbours take neighbouring runs.
struct Copier {
  const GroupTile *tile;
  int64_t width, runs, rounds;
  /// Where the tile lies in the group's memory, and then its second copy.
  int64_t offset = 0;
};

class GroupEmitter {
public:
  GroupEmitter(const Emission &host, const GroupPlan &groups);

  /// Fills `body`, and tells how much memory it needs.
  int64_t emit(Block &body, ValueRange firsts, const isl::set &context);

private:
  SmallVector<Copier> getCopiers(LoopId scope) const;
  bool holdsCopies(const Node &node) const;
  bool fetchesAhead(LoopId scope) const;
  void enterWorkItem(Block &body, ValueRange firsts);
  SmallVector<Value> getDimsOfGroup() const;

  void emitChildren(const Node &node, const isl::set &context);
  void emitGroupLoop(const Node &node, const isl::set &context);
  void emitFetchingAhead(const Node &node, Value begin, Value end,
                         const isl::set &context);
  void emitOwnCode(const Node &node, unsigned depth, const isl::set &context);
  void emitDo(const Node &node, Value begin, Value end,
              function_ref<void(Value)> emit);

  void emitCopies(const Node &node, const isl::set &context);
  SmallVector<Value> getOffsets(const Copier &copier, Value run);
  void forRun(const Copier &copier, Value round,
              function_ref<void(ArrayRef<Value>)> emit);
  Value loadRun(const Copier &copier, ValueRange first, Value isWhole,
                function_ref<Value(int64_t)> loadCell);
  void fetch(const Copier &copier, Value round, Value held,
             const isl::set &context);
  void put(const Copier &copier, Value round, Value held, Value half);
  Value emitView(const Copier &copier, Value half, Value bias);
  void showCopy(const Copier &copier, Value half);

  Value getLane(int64_t position) {
    return arith::ConstantIntOp::create(builder, position, 32);
  }
  template <typename Op>
  Value compute(Value a, int64_t b) {
    return builder.createOrFold<Op>(a, indices.getConstant(b));
  }

  const GroupPlan &groups;
  Emission emission;
  Storage storage;
  ImplicitLocOpBuilder &builder;
  IndexEmitter &indices;
  SmallVector<Copier> copiers;
  SmallVector<Value> origins;
  /// The work-item's number in its group, and the group's memory.
  Value item, memory;
};

} // namespace

GroupEmitter::GroupEmitter(const Emission &host, const GroupPlan &groups)
    : groups(groups), emission(groups.plan, host.builder.getLoc()),
      storage(emission), builder(emission.builder), indices(emission.indices) {
  emission.invariants = host.invariants;
  emission.views = host.views;
  indices.parameters = host.indices.parameters;
  indices.dims = host.indices.dims;
  for (const GroupTile &tile : groups.tiles) {
    int64_t width = wideBytes / tile.getCellBytes();
    if (width > 4 || tile.box.back().size % width != 0 ||
        tile.countCells() < width * groups.countItems() ||
        tile.source->dimensions.back().scale != tile.getCellBytes())
      width = 1;
    int64_t runs = tile.countCells() / width;
    copiers.push_back({&tile, width, runs,
                       llvm::divideCeilSigned(runs, groups.countItems())});
  }
}

SmallVector<Copier> GroupEmitter::getCopiers(LoopId scope) const {
  return llvm::filter_to_vector(copiers, [&](const Copier &copier) {
    return copier.tile->scope == scope;
  });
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
  for (const Copier &copier : copiers) {
    doubled += 2 * copier.tile->bytes;
    if (copier.tile->scope == scope)
      held += copier.rounds * copier.width * copier.tile->getCellBytes();
  }
  return !groups.plan.schedule[scope].groupSize && held > 0 &&
         held <= maxHeldBytes && doubled <= maxDoubledBytes;
}

SmallVector<Value> GroupEmitter::getDimsOfGroup() const {
  SmallVector<Value> dims = indices.dims;
  llvm::copy(origins, dims.begin() + groups.kernel.getLevel());
  return dims;
}

//===----------------------------------------------------------------------===//
// Copies
//===----------------------------------------------------------------------===//

/// Where a run starts in the box.
SmallVector<Value> GroupEmitter::getOffsets(const Copier &copier, Value run) {
  SmallVector<Value> offsets(copier.tile->box.size());
  for (size_t d = offsets.size(); d-- > 0;) {
    int64_t step = d + 1 == offsets.size() ? copier.width : 1;
    int64_t count = copier.tile->box[d].size / step;
    offsets[d] =
        compute<arith::MulIOp>(compute<arith::RemUIOp>(run, count), step);
    run = compute<arith::DivUIOp>(run, count);
  }
  return offsets;
}

/// Passes `emit` the offsets of the work-item's run in `round`, if it has one.
void GroupEmitter::forRun(const Copier &copier, Value round,
                          function_ref<void(ArrayRef<Value>)> emit) {
  int64_t items = groups.countItems();
  Value run = builder.createOrFold<arith::AddIOp>(
      item, compute<arith::MulIOp>(round, items));
  bool isFull =
      (getConstantIntValue(round).value_or(copier.rounds - 1) + 1) * items <=
      copier.runs;
  emission.emitIf(
      isFull ? indices.getBool(true)
             : arith::CmpIOp::create(builder, arith::CmpIPredicate::slt, run,
                                     indices.getConstant(copier.runs)),
      [&] { emit(getOffsets(copier, run)); });
}

/// The cells of `tile` among those of its box.
static isl::set getCellsInBox(const GroupTile &tile, const isl::set &context) {
  isl::set known = widen(context, countDims(tile.cells));
  for (auto [d, window] : llvm::enumerate(tile.box)) {
    isl::aff offset = dimension(known.space(), tile.depth + d)
                          .sub(onFirst(window.start, tile.box.size()));
    known = known.intersect(isBelow(offset, window.size));
  }
  return tile.cells.gist(known).coalesce();
}

/// Loads a run of cells from `first`: at once, if it is whole and aligned.
/// LLVM would split the wide load if it saw the elements taken out.
Value GroupEmitter::loadRun(const Copier &copier, ValueRange first,
                            Value isWhole,
                            function_ref<Value(int64_t)> loadCell) {
  const Array &array = *copier.tile->source;
  Value base = emission.views.at(&array).getDefiningOp<ViewOp>().getBase();
  Type i64 = builder.getI64Type();
  Value offset = arith::IndexCastOp::create(
      builder, i64, emitOffset(emission, array, first, 0));
  Value address = LLVM::GEPOp::create(
      builder, base.getType(), builder.getI8Type(), base, ValueRange(offset));
  Value number = arith::IndexCastOp::create(
      builder, builder.getIndexType(),
      LLVM::PtrToIntOp::create(builder, i64, address));
  Value isAligned = arith::CmpIOp::create(
      builder, arith::CmpIPredicate::eq,
      compute<arith::AndIOp>(number, wideBytes - 1), indices.getConstant(0));

  Type type = VectorType::get(copier.width, array.elementType);
  auto branch =
      scf::IfOp::create(builder, type, indices.emitAnd(isWhole, isAligned),
                        /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(branch.thenBlock());
  Value run = LLVM::LoadOp::create(builder, type, address, wideBytes);
  scf::YieldOp::create(builder, run);
  builder.setInsertionPointToStart(branch.elseBlock());
  run = LLVM::ZeroOp::create(builder, type);
  for (int64_t position : llvm::seq(copier.width)) {
    Value cell = loadCell(position);
    run = LLVM::InsertElementOp::create(builder, run, cell, getLane(position));
  }
  scf::YieldOp::create(builder, run);
  return branch.getResult(0);
}

/// Loads the work-item's run of `round` into `held`.
void GroupEmitter::fetch(const Copier &copier, Value round, Value held,
                         const isl::set &context) {
  const GroupTile &tile = *copier.tile;
  isl::set cells = getCellsInBox(tile, context);
  bool isConvex = hullOf(cells).is_subset(cells).is_true();
  llvm::SaveAndRestore atOrigin(indices.dims, getDimsOfGroup());
  forRun(copier, round, [&](ArrayRef<Value> offsets) {
    SmallVector<Value> first;
    for (auto [window, offset] : llvm::zip_equal(tile.box, offsets))
      first.push_back(builder.createOrFold<arith::AddIOp>(
          indices.emit(window.start), offset));
    auto getCell = [&](int64_t position) {
      SmallVector<Value> cell = first;
      cell.back() = compute<arith::AddIOp>(cell.back(), position);
      return cell;
    };
    auto exists = [&](int64_t position) {
      llvm::SaveAndRestore restore(indices.dims);
      indices.dims.append(getCell(position));
      return indices.emitTest(cells);
    };
    auto loadCell = [&](int64_t position) {
      return emission.emitIfOrZero(exists(position), [&]() -> Value {
        return LoadOp::create(builder, emission.views.at(tile.source),
                              getCell(position));
      });
    };
    auto hold = [&](int64_t position, Value value) {
      StoreOp::create(builder, value, held, indices.getConstant(position));
    };
    if (copier.width == 1)
      return hold(0, loadCell(0));

    Value isWhole = exists(0);
    for (int64_t position :
         llvm::seq(isConvex ? copier.width - 1 : 1, copier.width))
      isWhole = indices.emitAnd(isWhole, exists(position));
    Value run = loadRun(copier, first, isWhole, loadCell);
    for (int64_t position : llvm::seq(copier.width))
      hold(position,
           LLVM::ExtractElementOp::create(builder, run, getLane(position)));
  });
}

/// `half` chooses between the two copies of a tile that is fetched ahead.
Value GroupEmitter::emitView(const Copier &copier, Value half, Value bias) {
  const GroupTile &tile = *copier.tile;
  Value offset = builder.createOrFold<arith::SubIOp>(
      compute<arith::AddIOp>(compute<arith::MulIOp>(half, tile.bytes),
                             copier.offset),
      compute<arith::MulIOp>(bias, tile.getCellBytes()));
  return ViewOp::create(
      builder, tile.copy->name, tile.copy->elementType, memory,
      getAsOpFoldResult(offset),
      OpFoldResult(builder.getIndexAttr(tile.getCellBytes())));
}

void GroupEmitter::put(const Copier &copier, Value round, Value held,
                       Value half) {
  const GroupTile &tile = *copier.tile;
  Value view = emitView(copier, half, indices.getConstant(0));
  // Counting the last offset in runs shows where a run stays in one piece.
  isl::space space =
      widen(emission.model.guard.assumed, tile.box.size()).space();
  forRun(copier, round, [&](ArrayRef<Value> offsets) {
    llvm::SaveAndRestore inBox(indices.dims, SmallVector<Value>(offsets));
    indices.dims.back() = compute<arith::DivUIOp>(offsets.back(), copier.width);
    for (int64_t position : llvm::seq(copier.width)) {
      SmallVector<isl::pw_aff> cell;
      for (unsigned d = 0; d + 1 < offsets.size(); ++d)
        cell.push_back(dimension(space, d));
      cell.push_back(addConstant(
          scale(dimension(space, cell.size()), copier.width), position));
      Value value =
          LoadOp::create(builder, held, indices.getConstant(position));
      StoreOp::create(builder, value, view, indices.emit(tile.locate(cell)));
    }
  });
}

/// Has the leaves read this copy.
void GroupEmitter::showCopy(const Copier &copier, Value half) {
  llvm::SaveAndRestore atOrigin(indices.dims, getDimsOfGroup());
  emission.views[copier.tile->copy] =
      emitView(copier, half, indices.emit(copier.tile->bias));
}

static Value createHolder(ImplicitLocOpBuilder &builder, const Copier &copier) {
  return LocalOp::create(builder, "held", copier.tile->source->elementType,
                         copier.width);
}

/// Makes the copies that start an iteration of the loop at `node`.
void GroupEmitter::emitCopies(const Node &node, const isl::set &context) {
  SmallVector<Copier> own = getCopiers(node.loop.value_or(0));
  if (own.empty())
    return;
  if (node.depth > groups.gridDepth)
    SyncOp::create(builder);
  Value zero = indices.getConstant(0);
  for (const Copier &copier : own) {
    emitDo(node, zero, indices.getConstant(copier.rounds), [&](Value round) {
      Value held = createHolder(builder, copier);
      fetch(copier, round, held, context);
      put(copier, round, held, zero);
    });
    showCopy(copier, zero);
  }
  SyncOp::create(builder);
}

//===----------------------------------------------------------------------===//
// Loops
//===----------------------------------------------------------------------===//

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
static isl::set findSteadyIterations(ArrayRef<Copier> copiers) {
  isl::set steady = findUncutIterations(*copiers[0].tile);
  for (const Copier &copier : copiers.drop_front())
    steady = steady.intersect(findUncutIterations(*copier.tile));
  SmallVector<isl::aff> next;
  for (unsigned d = 0; d < countDims(steady); ++d)
    next.push_back(
        addConstant(dimension(steady.space(), d), d + 1 == countDims(steady)));
  return steady.intersect(steady.preimage(tupleOf(steady.space(), next)));
}

void GroupEmitter::emitFetchingAhead(const Node &node, Value begin, Value end,
                                     const isl::set &context) {
  SmallVector<Copier> own = getCopiers(node.loop.value_or(0));
  SmallVector<std::tuple<const Copier *, Value, Value>> runs;
  for (const Copier &copier : own)
    for (int64_t round : llvm::seq(copier.rounds))
      runs.emplace_back(&copier, indices.getConstant(round),
                        createHolder(builder, copier));
  auto fetchFor = [&](Value counter, const isl::set &known) {
    llvm::SaveAndRestore restore(indices.dims);
    indices.dims.back() = counter;
    for (auto [copier, round, held] : runs)
      fetch(*copier, round, held, known);
  };
  auto emitIterations = [&](Value from, Value to, const isl::set &ofNext,
                            const isl::set &ofOwn) {
    emitDo(node, from, to, [&](Value counter) {
      indices.dims.back() = counter;
      Value half = compute<arith::AndIOp>(counter, 1);
      for (auto [copier, round, held] : runs)
        put(*copier, round, held, half);
      SyncOp::create(builder);
      fetchFor(compute<arith::AddIOp>(counter, 1), ofNext);
      for (const Copier &copier : own)
        showCopy(copier, half);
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
    for (const Copier &copier : own)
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
  for (Copier &copier : copiers) {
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
