//===- Accesses.cpp - Loads and stores, in the cheapest form --------------===//

#include "Emission.h"

#include "Nu/Analysis/Strides.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::nu;

namespace {

class AccessEmitter {
public:
  AccessEmitter(Emission &emission, const Access &access);

  Value load(Value mask, bool isRewritten = false);
  void store(Value value, Value mask);

private:
  SmallVector<Value> getSubscripts();
  SmallVector<Value> getSubscriptsOfLane(int64_t lane);
  Value loadFrom(ValueRange subscripts, bool isVector, Value mask = {});
  bool isInterleaved() const;
  void forEachPart(function_ref<void(ValueRange, ArrayRef<int64_t>)> visit);
  Value spreadMask(Value mask, ArrayRef<int64_t> lanes);
  Value loadInterleaved(Value mask);
  Value reverse(Value vector);

  ImplicitLocOpBuilder &builder;
  IndexEmitter &indices;
  const Access &access;
  Type type;
  Value view;
  bool varies;
  /// Elements between lanes, if that is a constant.
  std::optional<int64_t> stride;
  bool isInRegisters;
};

} // namespace

AccessEmitter::AccessEmitter(Emission &emission, const Access &access)
    : builder(emission.builder), indices(emission.indices), access(access),
      type(getCellType(access.array->elementType)),
      view(emission.views.at(access.array)),
      varies(indices.width > 0 && movesWith(access, indices.dims.size() - 1)) {
  if (varies)
    stride = getElementStride(access, indices.dims.size() - 1);
  const auto *buffer = emission.plan.buffers.find(access.array);
  isInRegisters =
      buffer != emission.plan.buffers.end() && buffer->second.isInRegisters;
}

SmallVector<Value> AccessEmitter::getSubscripts() {
  return llvm::map_to_vector(
      *access.subscripts,
      [&](const isl::pw_aff &subscript) { return indices.emit(subscript); });
}

SmallVector<Value> AccessEmitter::getSubscriptsOfLane(int64_t lane) {
  Value index = builder.createOrFold<arith::AddIOp>(indices.dims.back(),
                                                    indices.getConstant(lane));
  llvm::SaveAndRestore scalar(indices.width, int64_t{0});
  llvm::SaveAndRestore point(indices.dims.back(), index);
  return getSubscripts();
}

Value AccessEmitter::loadFrom(ValueRange subscripts, bool isVector,
                              Value mask) {
  Type result = isVector ? VectorType::get(indices.width, type) : type;
  return LoadOp::create(builder, result, view, subscripts, mask);
}

Value AccessEmitter::reverse(Value vector) {
  if (!vector)
    return vector;
  return vector::ShuffleOp::create(
      builder, vector, vector,
      llvm::to_vector(llvm::reverse(llvm::seq(indices.width))));
}

bool AccessEmitter::isInterleaved() const {
  int64_t step = std::abs(stride.value_or(0));
  return step > 1 && step <= std::min(maxInterleaving, indices.width) &&
         !access.array->isScratch();
}

/// Calls `visit` for each of the whole vectors that hold the lanes' cells, with
/// its subscripts, and for each element its lane, or else the number of lanes.
/// The last vector ends at the last lane's cell, since memory may end there.
void AccessEmitter::forEachPart(
    function_ref<void(ValueRange, ArrayRef<int64_t>)> visit) {
  int64_t width = indices.width;
  int64_t step = std::abs(stride.value_or(1));
  bool descends = stride < 0;
  auto array = view.getDefiningOp<ViewOp>();
  SmallVector<Value> subscripts = getSubscriptsOfLane(descends ? width - 1 : 0);
  SmallVector<OpFoldResult> strides = array.getStrides();
  strides.push_back(builder.getIndexAttr(getBytes(type)));
  llvm::SaveAndRestore<Value> elements(
      view, ViewOp::create(builder, array.getName(), type, array.getBase(),
                           array.getOffset(), strides));
  subscripts.emplace_back();
  for (int64_t part = 0; part < step; ++part) {
    int64_t first = std::min(part * width, (width - 1) * (step - 1));
    subscripts.back() = indices.getConstant(first);
    visit(subscripts,
          llvm::map_to_vector(
              llvm::seq(first, first + width), [&](int64_t element) {
                if (element % step != 0)
                  return width;
                return descends ? width - 1 - element / step : element / step;
              }));
  }
}

/// The mask for a part, from that of the lanes.
Value AccessEmitter::spreadMask(Value mask, ArrayRef<int64_t> lanes) {
  if (!mask)
    return mask;
  return vector::ShuffleOp::create(
      builder, mask, indices.broadcast(indices.getBool(false)), lanes);
}

Value AccessEmitter::loadInterleaved(Value mask) {
  Value result;
  forEachPart([&](ValueRange subscripts, ArrayRef<int64_t> lanes) {
    Value loaded = loadFrom(subscripts, true, spreadMask(mask, lanes));
    auto picks = llvm::to_vector(llvm::seq(indices.width));
    for (auto [element, lane] : llvm::enumerate(lanes))
      if (lane < indices.width)
        picks[lane] = indices.width + static_cast<int64_t>(element);
    result = vector::ShuffleOp::create(builder, result ? result : loaded,
                                       loaded, picks);
  });
  return result;
}

Value AccessEmitter::load(Value mask, bool isRewritten) {
  if (isInRegisters)
    mask = nullptr;
  if (!varies)
    return loadFrom(getSubscripts(), false);
  if (stride == 1)
    return loadFrom(getSubscriptsOfLane(0), true, mask);
  if (stride == -1)
    return reverse(
        loadFrom(getSubscriptsOfLane(indices.width - 1), true, reverse(mask)));
  // Where the gaps have just been written, a wide load would wait for them.
  if (isInterleaved() && (mask || !isRewritten))
    return loadInterleaved(mask);
  if (mask)
    return loadFrom(getSubscripts(), true, mask);

  // Scalar loads beat a gather on most machines.
  SmallVector<Value> lanes;
  for (int64_t lane = 0; lane < indices.width; ++lane)
    lanes.push_back(loadFrom(getSubscriptsOfLane(lane), false));
  return vector::FromElementsOp::create(
      builder, VectorType::get(indices.width, type), lanes);
}

void AccessEmitter::store(Value value, Value mask) {
  if (indices.width == 0) {
    StoreOp::create(builder, value, view, getSubscripts());
    return;
  }
  value = indices.broadcast(value);
  if (mask && varies && isInRegisters) {
    value = arith::SelectOp::create(builder, mask, value, load(nullptr));
    mask = nullptr;
  }
  if (stride == 1) {
    StoreOp::create(builder, value, view, getSubscriptsOfLane(0), mask);
  } else if (stride == -1) {
    value = reverse(value);
    mask = reverse(mask);
    StoreOp::create(builder, value, view,
                    getSubscriptsOfLane(indices.width - 1), mask);
  } else if (mask && isInterleaved()) {
    forEachPart([&](ValueRange subscripts, ArrayRef<int64_t> lanes) {
      Value spread = vector::ShuffleOp::create(builder, value, value, lanes);
      StoreOp::create(builder, spread, view, subscripts,
                      spreadMask(mask, lanes));
    });
  } else if (mask) {
    SmallVector<Value> subscripts = getSubscripts();
    subscripts.back() = indices.broadcast(subscripts.back());
    StoreOp::create(builder, value, view, subscripts, mask);
  } else {
    for (int64_t lane = 0; lane < indices.width; ++lane) {
      Value element = builder.createOrFold<vector::ExtractOp>(value, lane);
      StoreOp::create(builder, element, view, getSubscriptsOfLane(lane));
    }
  }
}

/// Converts between a type and the one that stores it.
static Value convert(ImplicitLocOpBuilder &builder, Value value, Type element) {
  Type from = getElementTypeOrSelf(value);
  if (from == element)
    return value;
  auto vector = dyn_cast<VectorType>(value.getType());
  Type type = vector ? vector.clone(element) : element;
  if (from.isIndex() || element.isIndex())
    return arith::IndexCastOp::create(builder, type, value);
  if (from.getIntOrFloatBitWidth() == element.getIntOrFloatBitWidth())
    return arith::BitcastOp::create(builder, type, value);
  if (element.isInteger(1))
    return arith::TruncIOp::create(builder, type, value);
  return arith::ExtUIOp::create(builder, type, value);
}

Value nu::emitLoad(Emission &emission, const Statement &statement,
                   const Access &access, Value mask) {
  bool isRewritten = writesNear(statement, access);
  return convert(emission.builder,
                 AccessEmitter(emission, access).load(mask, isRewritten),
                 access.value.getType());
}

void nu::emitStore(Emission &emission, const Access &access, Value value,
                   Value mask) {
  value =
      convert(emission.builder, value, getCellType(access.array->elementType));
  AccessEmitter(emission, access).store(value, mask);
}
