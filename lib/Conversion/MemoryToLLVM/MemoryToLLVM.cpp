//===- MemoryToLLVM.cpp - Views, locals, loads and stores -----------------===//

#include "Common/Builders.h"
#include "Nu/Conversion/Passes.h"
#include "Nu/Dialect/Atomics.h"
#include "Nu/Dialect/Prefetch.h"

namespace mlir::nu {
#define GEN_PASS_DEF_MEMORYTOLLVMPASS
#include "Nu/Conversion/Passes.h.inc"
} // namespace mlir::nu

using namespace mlir;
using namespace mlir::nu;

static bool isVector(Value value) { return isa<VectorType>(value.getType()); }

/// Applies `ArithOp` without signed wrap, broadcasting a scalar operand if the
/// other is a vector.
template <typename ArithOp>
static Value combine(ImplicitLocOpBuilder &builder, Value lhs, Value rhs) {
  if (isVector(rhs))
    std::swap(lhs, rhs);
  if (isVector(lhs) && !isVector(rhs))
    rhs = vector::BroadcastOp::create(builder, lhs.getType(), rhs);
  return ArithOp::create(builder, lhs, rhs, arith::IntegerOverflowFlags::nsw);
}

/// The address that a load or store reaches: a vector of pointers if a
/// subscript is a vector.
template <typename AccessOp>
static Value createAddress(ImplicitLocOpBuilder &builder, AccessOp access) {
  auto view = access.getView().template getDefiningOp<ViewOp>();
  Type i64 = builder.getI64Type();
  auto toI64 = [&](OpFoldResult number) {
    if (std::optional<int64_t> constant = getConstantIntValue(number))
      return createInteger(builder, i64, *constant);
    return castInteger(builder, cast<Value>(number), i64);
  };

  Value offset =
      isZeroInteger(view.getOffset()) ? Value() : toI64(view.getOffset());
  for (auto [subscript, stride] :
       llvm::zip_equal(access.getSubscripts(), view.getStrides())) {
    Value position = castInteger(builder, subscript, i64);
    Value term = combine<arith::MulIOp>(builder, position, toI64(stride));
    offset = offset ? combine<arith::AddIOp>(builder, offset, term) : term;
  }
  if (!offset)
    return view.getBase();

  Type type = view.getBase().getType();
  if (auto lanes = dyn_cast<VectorType>(offset.getType()))
    type = lanes.clone(type);
  // Under a mask the address may lie anywhere.
  auto flags = access.getMask() ? LLVM::GEPNoWrapFlags::none
                                : LLVM::GEPNoWrapFlags::nusw;
  return LLVM::GEPOp::create(builder, type, builder.getI8Type(), view.getBase(),
                             ValueRange(offset), flags);
}

static void prefetchIfAsked(ImplicitLocOpBuilder &builder, Operation *access,
                            Value address) {
  enum : uint8_t { AllCaches = 3, Data = 1 };
  auto distance = access->getAttrOfType<IntegerAttr>(prefetchAttrName);
  if (!distance || isVector(address))
    return;
  Value ahead = LLVM::GEPOp::create(
      builder, address.getType(), builder.getI8Type(), address,
      ValueRange(
          createInteger(builder, builder.getI64Type(), distance.getInt())));
  LLVM::Prefetch::create(builder, ahead, /*rw=*/0, AllCaches, Data);
}

static Value getMaskOrAllLanes(ImplicitLocOpBuilder &builder, Value mask,
                               Type type) {
  if (mask)
    return mask;
  return createInteger(builder,
                       cast<VectorType>(type).clone(builder.getI1Type()), -1);
}

static void lower(LoadOp load) {
  ImplicitLocOpBuilder builder(load.getLoc(), load);
  Value address = createAddress(builder, load);
  prefetchIfAsked(builder, load, address);
  unsigned alignment = load.getView().getType().getElementBytes();
  Type type = load.getType();
  Value result;
  if (load.getMask() || isVector(address)) {
    Value mask = getMaskOrAllLanes(builder, load.getMask(), type);
    Value zero = arith::ConstantOp::create(builder, builder.getZeroAttr(type));
    if (isVector(address))
      result = LLVM::masked_gather::create(builder, type, address, mask, zero,
                                           alignment);
    else
      result = LLVM::MaskedLoadOp::create(builder, type, address, mask, zero,
                                          alignment);
  } else {
    result = LLVM::LoadOp::create(builder, type, address, alignment);
  }
  load.replaceAllUsesWith(result);
  load.erase();
}

static void lower(StoreOp store) {
  ImplicitLocOpBuilder builder(store.getLoc(), store);
  Value address = createAddress(builder, store);
  prefetchIfAsked(builder, store, address);
  unsigned alignment = store.getView().getType().getElementBytes();
  Value value = store.getValue(), mask = store.getMask();
  std::optional<arith::AtomicRMWKind> kind = getAtomicKind(store);
  if (auto operation = kind ? findAtomicOperation(*kind) : std::nullopt)
    LLVM::AtomicRMWOp::create(builder, *operation, address, value,
                              LLVM::AtomicOrdering::monotonic);
  else if (isVector(address))
    LLVM::masked_scatter::create(
        builder, value, address,
        getMaskOrAllLanes(builder, mask, value.getType()), alignment);
  else if (mask)
    LLVM::MaskedStoreOp::create(builder, value, address, mask, alignment);
  else
    LLVM::StoreOp::create(builder, value, address, alignment);
  store.erase();
}

/// Views leave no trace at run time, so nothing but an access may take one.
static WalkResult checkUseOfViews(Operation *op) {
  if (isa_and_present<NuDialect>(op->getDialect()) &&
      !op->getParentOfType<FunctionOpInterface>())
    return op->emitOpError("must be inside a function");
  for (Value operand : op->getOperands()) {
    if (!isa<ViewType>(operand.getType()))
      continue;
    if (!isa<LoadOp, StoreOp>(op) ||
        !isa_and_present<ViewOp, LocalOp>(operand.getDefiningOp()))
      return op->emitError("a view must go straight from 'nu.view' or "
                           "'nu.local' to loads and stores");
  }
  return WalkResult::advance();
}

namespace {
struct MemoryToLLVM : nu::impl::MemoryToLLVMPassBase<MemoryToLLVM> {
  void runOnOperation() override {
    getOperation()->walk([](AssumeOp assumption) {
      if (!assumption.getFact().empty())
        assumption.erase();
    });
    Operation *root = getOperation();
    if (root->walk(checkUseOfViews).wasInterrupted())
      return signalPassFailure();
    root->walk([](LocalOp local) { placeOnStack(local); });
    root->walk([](LoadOp load) { lower(load); });
    root->walk([](StoreOp store) { lower(store); });
    root->walk([](ViewOp view) { view.erase(); });
  }
};
} // namespace
