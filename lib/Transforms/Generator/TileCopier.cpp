//===- TileCopier.cpp - Brings a tile to work-group memory ----------------===//

#include "TileCopier.h"

#include "Offloading.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::nu;

WorkItem::WorkItem(const Emission &host, const GroupPlan &groups)
    : groups(groups), emission(groups.plan, host.builder.getLoc()),
      builder(emission.builder), indices(emission.indices) {
  emission.invariants = host.invariants;
  emission.views = host.views;
  indices.parameters = host.indices.parameters;
  indices.dims = host.indices.dims;
}

SmallVector<Value> WorkItem::getDimsOfGroup() const {
  SmallVector<Value> dims = indices.dims;
  llvm::copy(origins, dims.begin() + groups.kernel.getLevel());
  return dims;
}

/// A wide load's worth, if the rows consist of those and every work-item gets
/// one.
static int64_t chooseWidth(const GroupTile &tile, int64_t items) {
  int64_t width = wideBytes / tile.getCellBytes();
  bool isWide = width <= 4 && tile.box.back().size % width == 0 &&
                tile.countCells() >= width * items &&
                tile.source->dimensions.back().scale == tile.getCellBytes();
  return isWide ? width : 1;
}

TileCopier::TileCopier(WorkItem &own, const GroupTile &tile)
    : tile(&tile), width(chooseWidth(tile, own.groups.countItems())),
      runs(tile.countCells() / width),
      rounds(llvm::divideCeilSigned(runs, own.groups.countItems())), own(own),
      builder(own.builder), indices(own.indices) {}

/// Where a run starts in the box.
SmallVector<Value> TileCopier::getOffsets(Value run) const {
  SmallVector<Value> offsets(tile->box.size());
  for (size_t d = offsets.size(); d-- > 0;) {
    int64_t step = d + 1 == offsets.size() ? width : 1;
    int64_t count = tile->box[d].size / step;
    offsets[d] = own.compute<arith::MulIOp>(
        own.compute<arith::RemUIOp>(run, count), step);
    run = own.compute<arith::DivUIOp>(run, count);
  }
  return offsets;
}

/// Passes `emit` the offsets of the work-item's run in `round`, if it has one.
void TileCopier::forRun(Value round,
                        function_ref<void(ArrayRef<Value>)> emit) const {
  int64_t items = own.groups.countItems();
  Value run = builder.createOrFold<arith::AddIOp>(
      own.item, own.compute<arith::MulIOp>(round, items));
  bool isFull =
      (getConstantIntValue(round).value_or(rounds - 1) + 1) * items <= runs;
  own.emission.emitIf(
      isFull ? indices.getBool(true)
             : arith::CmpIOp::create(builder, arith::CmpIPredicate::slt, run,
                                     indices.getConstant(runs)),
      [&] { emit(getOffsets(run)); });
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
Value TileCopier::loadRun(ValueRange first, Value isWhole,
                          function_ref<Value(int64_t)> loadCell) const {
  const Array &array = *tile->source;
  Value base = own.emission.views.at(&array).getDefiningOp<ViewOp>().getBase();
  Type i64 = builder.getI64Type();
  Value offset = arith::IndexCastOp::create(
      builder, i64, emitOffset(own.emission, array, first, 0));
  Value address = LLVM::GEPOp::create(
      builder, base.getType(), builder.getI8Type(), base, ValueRange(offset));
  Value number = arith::IndexCastOp::create(
      builder, builder.getIndexType(),
      LLVM::PtrToIntOp::create(builder, i64, address));
  Value isAligned =
      arith::CmpIOp::create(builder, arith::CmpIPredicate::eq,
                            own.compute<arith::AndIOp>(number, wideBytes - 1),
                            indices.getConstant(0));

  Type type = VectorType::get(width, array.elementType);
  auto branch =
      scf::IfOp::create(builder, type, indices.emitAnd(isWhole, isAligned),
                        /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(branch.thenBlock());
  Value run = LLVM::LoadOp::create(builder, type, address, wideBytes);
  scf::YieldOp::create(builder, run);
  builder.setInsertionPointToStart(branch.elseBlock());
  run = LLVM::ZeroOp::create(builder, type);
  for (int64_t position : llvm::seq(width)) {
    Value cell = loadCell(position);
    run = LLVM::InsertElementOp::create(
        builder, run, cell,
        arith::ConstantIntOp::create(builder, position, 32));
  }
  scf::YieldOp::create(builder, run);
  return branch.getResult(0);
}

void TileCopier::fetch(Value round, Value held, const isl::set &context) const {
  isl::set cells = getCellsInBox(*tile, context);
  bool isConvex = hullOf(cells).is_subset(cells).is_true();
  llvm::SaveAndRestore atOrigin(indices.dims, own.getDimsOfGroup());
  forRun(round, [&](ArrayRef<Value> offsets) {
    SmallVector<Value> first;
    for (auto [window, offset] : llvm::zip_equal(tile->box, offsets))
      first.push_back(builder.createOrFold<arith::AddIOp>(
          indices.emit(window.start), offset));
    auto getCell = [&](int64_t position) {
      SmallVector<Value> cell = first;
      cell.back() = own.compute<arith::AddIOp>(cell.back(), position);
      return cell;
    };
    auto exists = [&](int64_t position) {
      llvm::SaveAndRestore restore(indices.dims);
      indices.dims.append(getCell(position));
      return indices.emitTest(cells);
    };
    auto loadCell = [&](int64_t position) {
      return own.emission.emitIfOrZero(exists(position), [&]() -> Value {
        return LoadOp::create(builder, own.emission.views.at(tile->source),
                              getCell(position));
      });
    };
    auto hold = [&](int64_t position, Value value) {
      StoreOp::create(builder, value, held, indices.getConstant(position));
    };
    if (width == 1)
      return hold(0, loadCell(0));

    Value isWhole = exists(0);
    for (int64_t position : llvm::seq(isConvex ? width - 1 : 1, width))
      isWhole = indices.emitAnd(isWhole, exists(position));
    Value run = loadRun(first, isWhole, loadCell);
    for (int64_t position : llvm::seq(width))
      hold(position, LLVM::ExtractElementOp::create(
                         builder, run,
                         arith::ConstantIntOp::create(builder, position, 32)));
  });
}

Value TileCopier::emitView(Value half, Value bias) const {
  Value start = builder.createOrFold<arith::SubIOp>(
      own.compute<arith::AddIOp>(own.compute<arith::MulIOp>(half, tile->bytes),
                                 offset),
      own.compute<arith::MulIOp>(bias, tile->getCellBytes()));
  return ViewOp::create(
      builder, tile->copy->name, tile->copy->elementType, own.memory,
      getAsOpFoldResult(start),
      OpFoldResult(builder.getIndexAttr(tile->getCellBytes())));
}

void TileCopier::put(Value round, Value held, Value half) const {
  Value view = emitView(half, indices.getConstant(0));
  // Counting the last offset in runs shows where a run stays in one piece.
  isl::space space =
      widen(own.emission.model.guard.assumed, tile->box.size()).space();
  forRun(round, [&](ArrayRef<Value> offsets) {
    llvm::SaveAndRestore inBox(indices.dims, SmallVector<Value>(offsets));
    indices.dims.back() = own.compute<arith::DivUIOp>(offsets.back(), width);
    for (int64_t position : llvm::seq(width)) {
      SmallVector<isl::pw_aff> cell;
      for (unsigned d = 0; d + 1 < offsets.size(); ++d)
        cell.push_back(dimension(space, d));
      cell.push_back(
          addConstant(scale(dimension(space, cell.size()), width), position));
      Value value =
          LoadOp::create(builder, held, indices.getConstant(position));
      StoreOp::create(builder, value, view, indices.emit(tile->locate(cell)));
    }
  });
}

void TileCopier::show(Value half) const {
  llvm::SaveAndRestore atOrigin(indices.dims, own.getDimsOfGroup());
  own.emission.views[tile->copy] = emitView(half, indices.emit(tile->bias));
}

Value TileCopier::createHolder() const {
  return LocalOp::create(builder, "held", tile->source->elementType, width);
}
