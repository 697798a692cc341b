//===- MemoryOps.cpp - Views, loads, stores and library calls -------------===//

#include "Nu/Dialect/NuOps.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/ViewLikeInterface.h"

using namespace mlir;
using namespace mlir::nu;

void ViewOp::build(OpBuilder &builder, OperationState &state, StringRef name,
                   Type elementType, Value base, OpFoldResult offset,
                   ArrayRef<OpFoldResult> strides) {
  auto [staticOffset, dynamicOffset] = decomposeMixedValues({offset});
  auto [staticStrides, dynamicStrides] = decomposeMixedValues(strides);
  build(builder, state,
        ViewType::get(builder.getContext(), elementType, strides.size()), base,
        dynamicOffset, staticOffset, dynamicStrides, staticStrides, name);
}

OpFoldResult ViewOp::getOffset() {
  return getMixedValues(getStaticOffset(), getDynamicOffset(), getContext())[0];
}

SmallVector<OpFoldResult> ViewOp::getStrides() {
  return getMixedValues(getStaticStrides(), getDynamicStrides(), getContext());
}

LogicalResult ViewOp::verify() {
  if (!llvm::is_contained({0U, 1U, 3U}, getBase().getType().getAddressSpace()))
    return emitOpError(
        "needs a base in address space 0, or 1 or 3 in a kernel");
  if (failed(verifyListOfOperandsOrIntegers(
          *this, "offset", 1, getStaticOffset(), getDynamicOffset())))
    return failure();
  return verifyListOfOperandsOrIntegers(*this, "stride", getType().getRank(),
                                        getStaticStrides(),
                                        getDynamicStrides());
}

void LocalOp::build(OpBuilder &builder, OperationState &state, StringRef name,
                    Type elementType, ArrayRef<int64_t> shape) {
  build(builder, state,
        ViewType::get(builder.getContext(), elementType, shape.size()), name,
        shape);
}

LogicalResult LocalOp::verify() {
  if (getShape().size() != getType().getRank())
    return emitOpError("needs ")
           << getType().getRank() << " extents, not " << getShape().size();
  int64_t bytes = getType().getElementBytes();
  for (int64_t extent : getShape()) {
    if (extent <= 0)
      return emitOpError("needs positive extents");
    if (llvm::MulOverflow(bytes, extent, bytes))
      return emitOpError("is too large");
  }
  return success();
}

/// Checks that `accessed` is a scalar or a vector of one dimension, and that
/// every vector operand of `op` has as many lanes.
static LogicalResult verifyLanes(Operation *op, Type accessed) {
  auto lanes = dyn_cast<VectorType>(accessed);
  if (isa<ShapedType>(accessed) &&
      (!lanes || lanes.getRank() != 1 || lanes.isScalable()))
    return op->emitOpError(
               "works on scalars and vectors of one fixed dimension, not ")
           << accessed;
  for (Type type : op->getOperandTypes()) {
    auto vector = dyn_cast<VectorType>(type);
    if (vector && (!lanes || vector.clone(lanes.getElementType()) != lanes))
      return op->emitOpError("has an operand of type ")
             << type << ", whose lanes do not match " << accessed;
  }
  return success();
}

template <typename AccessOp>
static LogicalResult verifyAccess(AccessOp op, Type accessed) {
  ViewType view = op.getView().getType();
  if (op.getSubscripts().size() != view.getRank())
    return op.emitOpError("needs ") << view.getRank() << " subscripts, not "
                                    << op.getSubscripts().size();
  if (getElementTypeOrSelf(accessed) != view.getElementType())
    return op.emitOpError("accesses ")
           << accessed << " in a view of " << view.getElementType();
  return verifyLanes(op, accessed);
}

void LoadOp::build(OpBuilder &builder, OperationState &state, Value view,
                   ValueRange subscripts) {
  build(builder, state, cast<ViewType>(view.getType()).getElementType(), view,
        subscripts, Value());
}

LogicalResult LoadOp::verify() { return verifyAccess(*this, getType()); }

void StoreOp::build(OpBuilder &builder, OperationState &state, Value value,
                    Value view, ValueRange subscripts) {
  build(builder, state, value, view, subscripts, Value());
}

LogicalResult StoreOp::verify() {
  return verifyAccess(*this, getValue().getType());
}

LogicalResult LibmOp::verify() {
  auto isNumber = [](Type type) {
    return getElementTypeOrSelf(type).isSignlessIntOrFloat() &&
           (isa<VectorType>(type) || !isa<ShapedType>(type));
  };
  if (getCallee().empty())
    return emitOpError("needs the name of a function");
  if (!isNumber(getType()) ||
      !llvm::all_of(getArguments().getTypes(), isNumber))
    return emitOpError("takes and returns only floats and integers");
  return verifyLanes(*this, getType());
}
