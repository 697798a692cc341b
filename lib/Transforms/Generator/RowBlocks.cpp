//===- RowBlocks.cpp - Rows that reach lanes through transposes -----------===//

#include "RowBlocks.h"

#include "Nu/Analysis/Strides.h"
#include "Nu/Dialect/Prefetch.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::nu;

RowBlocks::RowBlocks(Emission &emission, const Node &node,
                     const isl::set &context)
    : count(emission.plan.schedule[node.loop.value_or(0)].transposed),
      emission(emission), builder(emission.builder), indices(emission.indices),
      level(node.getLevel()) {
  if (count == 1)
    return;
  SmallVector<const PlacedLeaf *> active =
      emission.plan.findActiveLeaves(node, context);
  auto leaves = llvm::make_pointee_range(active);
  auto isWhole = [&](const PlacedLeaf &leaf) {
    return leaf.getDepth() == node.depth && leaf.lanes.size() == 1 &&
           leaf.isVector() &&
           leaf.lanes[0].count == active[0]->lanes[0].count &&
           leaf.isWhole(context);
  };
  if (active.empty() || !llvm::all_of(leaves, isWhole))
    return;
  width = active[0]->getVectorWidth();
  laneCount = active[0]->lanes[0].count;
  count = std::min(count, width);
  RowUses found(
      llvm::map_to_vector(
          leaves, [](const PlacedLeaf &leaf) { return &leaf.statement; }),
      level);
  // A block repeats what goes lane by lane, which then outweighs its gain.
  if (count > 1 && !found.anchors.empty() && found.gathers <= 1)
    uses = found;
  else
    return;
  if (found.before == 0)
    return;
  for (const PlacedLeaf &leaf : leaves) {
    for (const Access &access : leaf.statement.accesses) {
      if (found.anchors.lookup(access.array) != &access)
        continue;
      for (int64_t lane = 0; lane < laneCount; lane += width)
        locate(access, lane).first.carried =
            LocalOp::create(builder, access.array->name,
                            access.array->elementType, {found.before, width});
    }
  }
}

int64_t RowBlocks::getFirstLane() const {
  return getConstantIntValue(indices.dims.back()).value_or(0);
}

/// The rows of `access` for one vector, and where it lies from their anchor.
std::pair<RowBlocks::Rows &, Shift> RowBlocks::locate(const Access &access,
                                                      int64_t firstLane) {
  const Access *write = uses ? uses->anchors.at(access.array) : nullptr;

  for (Rows &rows : blocks)
    if (rows.anchor.array == access.array && rows.firstLane == firstLane)
      if (std::optional<Shift> shift = findShift(access, rows.anchor, level);
          shift && (write || shift->lanes == 0))
        return {rows, *shift};
  Rows &rows = blocks.emplace_back(Rows{write ? *write : access, firstLane});
  return {rows, findShift(access, rows.anchor, level).value_or(Shift())};
}

/// The iteration in which the anchor touches an element of a row's block.
int64_t RowBlocks::getIteration(const Rows &rows, int64_t element) const {
  return getElementStride(rows.anchor, level) == 1 ? element
                                                   : count - 1 - element;
}

SmallVector<Value> RowBlocks::getSubscripts(const Rows &rows, int64_t column,
                                            int64_t lane) {
  llvm::SaveAndRestore scalar(indices.width, int64_t{0});
  llvm::SaveAndRestore point(indices.dims);
  indices.dims.resize(level);
  indices.dims.append(
      {builder.createOrFold<arith::AddIOp>(first, indices.getConstant(column)),
       indices.getConstant(rows.firstLane + lane)});
  return llvm::map_to_vector(
      *rows.anchor.subscripts,
      [&](const isl::pw_aff &subscript) { return indices.emit(subscript); });
}

/// Transposes a square by swapping ever larger blocks across its diagonal.
static void transposeSquare(ImplicitLocOpBuilder &builder,
                            MutableArrayRef<Value> square) {
  int64_t size = std::ssize(square);
  for (int64_t half = 1; half < size; half *= 2) {
    SmallVector<int64_t> upper, lower;
    for (int64_t k = 0; k < size; ++k) {
      upper.push_back(k & half ? size + k - half : k);
      lower.push_back(k & half ? size + k : k + half);
    }
    for (int64_t row = 0; row < size; ++row) {
      if (row & half)
        continue;
      Value a = square[row];
      Value b = square[row + half];
      square[row] = vector::ShuffleOp::create(builder, a, b, upper);
      square[row + half] = vector::ShuffleOp::create(builder, a, b, lower);
    }
  }
}

/// The rows are more streams than the hardware's prefetcher follows.
void RowBlocks::prefetch(const Rows &rows, Operation *access) const {
  constexpr int64_t bytesAhead = 384;
  if (!rows.anchor.array->isScratch())
    access->setAttr(
        prefetchAttrName,
        builder.getI64IntegerAttr(
            bytesAhead * getElementStride(rows.anchor, level).value_or(1)));
}

void RowBlocks::fill(Rows &rows) {
  auto type = VectorType::get(count, rows.anchor.value.getType());
  SmallVector<Value> parts;
  for (int64_t lane = 0; lane < width; ++lane) {
    auto load = LoadOp::create(
        builder, type, emission.views.at(rows.anchor.array),
        getSubscripts(rows, getIteration(rows, 0), lane), Value());
    prefetch(rows, load);
    parts.push_back(load);
  }
  for (int64_t lane = 0; lane < width; lane += count)
    transposeSquare(builder, MutableArrayRef(parts).slice(lane, count));
  // Join the squares in pairs, until each column has all the lanes.
  for (int64_t length = count; length < width; length *= 2)
    for (int64_t lane = 0; lane < width; lane += 2 * length)
      for (int64_t part = lane; part < lane + count; ++part)
        parts[part] = vector::ShuffleOp::create(
            builder, parts[part], parts[part + length],
            llvm::to_vector(llvm::seq(2 * length)));
  for (int64_t element = 0; element < count; ++element)
    rows.columns.try_emplace(getIteration(rows, element), parts[element]);
}

void RowBlocks::flush(const Rows &rows) {
  for (int64_t lane = 0; lane < width; lane += count) {
    SmallVector<Value> square;
    for (int64_t element = 0; element < count; ++element) {
      Value column = rows.columns.at(getIteration(rows, element));
      square.push_back(builder.createOrFold<vector::ShuffleOp>(
          column, column, llvm::to_vector(llvm::seq(lane, lane + count))));
    }
    transposeSquare(builder, square);
    for (int64_t row = 0; row < count; ++row)
      prefetch(rows,
               StoreOp::create(
                   builder, square[row], emission.views.at(rows.anchor.array),
                   getSubscripts(rows, getIteration(rows, 0), lane + row)));
  }
}

Value RowBlocks::loadCell(const Rows &rows, int64_t column, int64_t lane) {
  return LoadOp::create(builder, emission.views.at(rows.anchor.array),
                        getSubscripts(rows, column, lane));
}

Value RowBlocks::getColumn(Rows &rows, int64_t column) {
  if (rows.columns.contains(column))
    return rows.columns.at(column);
  if (column >= 0 && column < count) {
    fill(rows);
    return rows.columns.at(column);
  }
  SmallVector<Value> cells;
  for (int64_t lane = 0; lane < width; ++lane)
    cells.push_back(loadCell(rows, column, lane));
  return rows.columns[column] = vector::FromElementsOp::create(
             builder, VectorType::get(width, cells[0].getType()), cells);
}

/// A vector that has, in each lane whose row `lanes` further on is no lane's,
/// the cell of that row.
Value RowBlocks::loadBeyondLanes(const Rows &rows, int64_t column,
                                 int64_t lanes, Value mask) {
  auto type = VectorType::get(width, rows.anchor.value.getType());
  Value result;
  for (int64_t lane = 0; lane < width; ++lane) {
    if (lane + lanes >= 0 && lane + lanes < width)
      continue;
    SmallVector<bool> bits(width);
    bits[lane] = true;
    Value own =
        arith::ConstantOp::create(builder, builder.getBoolVectorAttr(bits));
    Value cell;
    if (mask) {
      int64_t direction = getElementStride(rows.anchor, level).value_or(1);
      cell = LoadOp::create(
          builder, type, emission.views.at(rows.anchor.array),
          getSubscripts(rows, column - lane * direction, lane + lanes),
          indices.emitAnd(mask, own));
    } else {
      cell = indices.broadcast(loadCell(rows, column, lane + lanes));
    }
    result =
        result ? arith::SelectOp::create(builder, own, cell, result) : cell;
  }
  return result;
}

Value RowBlocks::load(const Access &access, Value mask) {
  auto [rows, shift] = locate(access, getFirstLane());
  int64_t column = iteration + shift.iterations;
  Value own = getColumn(rows, column);
  if (shift.lanes == 0)
    return own;
  int64_t nextLane = rows.firstLane + (shift.lanes < 0 ? -width : width);
  bool isBeyond = nextLane < 0 || nextLane >= laneCount;
  Value other = isBeyond ? loadBeyondLanes(rows, column, shift.lanes, mask)
                         : getColumn(locate(access, nextLane).first, column);
  SmallVector<int64_t> picks;
  for (int64_t lane = 0; lane < width; ++lane) {
    int64_t from = lane + shift.lanes;
    picks.push_back(from >= 0 && from < width
                        ? from
                        : width + (isBeyond ? lane : llvm::mod(from, width)));
  }
  return vector::ShuffleOp::create(builder, own, other, picks);
}

void RowBlocks::store(const Access &access, Value value, Value mask) {
  Rows &rows = locate(access, getFirstLane()).first;
  value = indices.broadcast(value);
  // Another arm writes the other lanes. If nothing reads them first, LLVM drops
  // the load.
  if (mask)
    value = arith::SelectOp::create(builder, mask, value,
                                    getColumn(rows, iteration));
  rows.columns[iteration] = value;
}

/// Keeps the columns before `end` for the next block.
void RowBlocks::carry(Rows &rows, int64_t end) {
  for (int64_t back = 0; rows.carried && back < getMargins().first; ++back)
    StoreOp::create(builder, getColumn(rows, end - 1 - back), rows.carried,
                    {indices.getConstant(back), indices.getConstant(0)});
}

void RowBlocks::enter(Value start) {
  first = start;
  for (Rows &rows : blocks) {
    carry(rows, 0);
    rows.columns.clear();
  }
}

void RowBlocks::emitBlock(Value start, function_ref<void()> emit) {
  llvm::SaveAndRestore current(emission.rowBlocks, this);
  first = start;
  for (Rows &rows : blocks)
    for (int64_t back = 0; back < getMargins().first; ++back)
      rows.columns[-1 - back] = LoadOp::create(
          builder, VectorType::get(width, rows.anchor.value.getType()),
          rows.carried,
          ValueRange{indices.getConstant(back), indices.getConstant(0)},
          Value());
  for (iteration = 0; iteration < count; ++iteration) {
    indices.dims.push_back(builder.createOrFold<arith::AddIOp>(
        first, indices.getConstant(iteration)));
    emit();
    indices.dims.pop_back();
  }
  for (Rows &rows : blocks) {
    if (rows.anchor.isWrite)
      flush(rows);
    carry(rows, count);
  }
}
