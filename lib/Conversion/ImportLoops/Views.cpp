//===- Views.cpp - Memrefs to locals and views ----------------------------===//

#include "Common/Builders.h"
#include "ImportLoops/Steps.h"
#include "ImportLoops/Storage.h"
#include "LowerAffine/LowerAffine.h"
#include "Nu/Dialect/KernelOps.h"

#include "mlir/Dialect/MemRef/Transforms/Transforms.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/CSE.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;
using namespace mlir::nu;

/// The memref that `op` loads from or stores to, or null.
static TypedValue<MemRefType> getAccessedMemRef(Operation *op) {
  if (auto load = dyn_cast<memref::LoadOp>(op))
    return cast<TypedValue<MemRefType>>(load.getMemRef());
  if (auto store = dyn_cast<memref::StoreOp>(op))
    return cast<TypedValue<MemRefType>>(store.getMemRef());
  if (auto update = dyn_cast<AtomicOp>(op))
    return dyn_cast<TypedValue<MemRefType>>(update.getArray());
  return nullptr;
}

/// Moves the offsets of subviews into subscripts, where the model sees them.
static void foldSubViews(FunctionOpInterface function) {
  SmallVector<Operation *> accesses;
  function.walk([&](Operation *op) {
    if (Value memref = getAccessedMemRef(op);
        memref && memref.getDefiningOp<memref::SubViewOp>())
      accesses.push_back(op);
  });
  if (accesses.empty())
    return;
  RewritePatternSet patterns(function.getContext());
  memref::populateFoldMemRefAliasOpPatterns(patterns);
  (void)applyOpPatternsGreedily(
      accesses, std::move(patterns),
      GreedyRewriteConfig().setStrictness(
          GreedyRewriteStrictness::ExistingAndNewOps));
  lowerAffine(function);
}

/// Moves constants, and what describes memory without touching it, up to their
/// operands and so out of the loops.
static void hoistDescriptions(FunctionOpInterface function,
                              DominanceInfo &dominance) {
  SmallVector<Operation *> descriptions;
  function.walk([&](Operation *op) {
    if (isa<arith::ConstantOp, memref::GetGlobalOp, ViewOp>(op) ||
        (isa_and_present<memref::MemRefDialect>(op->getDialect()) &&
         op->getNumResults() && !op->getNumRegions() && isPure(op) &&
         !isa<memref::AssumeAlignmentOp>(op)))
      descriptions.push_back(op);
  });
  for (Operation *op : descriptions) {
    if (op->getParentWithTrait<OpTrait::IsIsolatedFromAbove>() != function)
      continue;
    auto latest = OpBuilder::atBlockBegin(&function.front());
    for (Value operand : op->getOperands()) {
      // `op` follows each of these points, so none is the end of a block.
      if (!dominance.properlyDominates(operand, &*latest.getInsertionPoint()))
        latest.setInsertionPointAfterValue(operand);
    }
    op->moveBefore(&*latest.getInsertionPoint());
  }
}

static std::string getName(Value memref, unsigned number) {
  if (auto global = memref.getDefiningOp<memref::GetGlobalOp>())
    return global.getName().str();
  if (auto argument = dyn_cast<BlockArgument>(memref);
      argument && isa<FunctionOpInterface>(argument.getOwner()->getParentOp()))
    return getNameOr(memref.getLoc(), "arg" + Twine(argument.getArgNumber()));
  return getNameOr(memref.getLoc(), "array" + Twine(number));
}

/// Whether `memref` is a temporary that only loads and stores know of.
static bool fitsLocal(TypedValue<MemRefType> memref) {
  MemRefType type = memref.getType();
  Block *block = memref.getParentBlock();
  return memref.getDefiningOp<memref::AllocaOp>() && type.hasStaticShape() &&
         type.getNumElements() > 0 &&
         llvm::all_of(memref.getUsers(), [&](Operation *user) {
           return getAccessedMemRef(user) == memref && !isa<AtomicOp>(user) &&
                  block->findAncestorOpInBlock(*user);
         });
}

static Value createView(TypedValue<MemRefType> memref, StringRef name) {
  ImplicitLocOpBuilder builder(memref.getLoc(), memref.getContext());
  builder.setInsertionPointAfterValue(memref);
  MemRefType type = memref.getType();
  Type element = getStorageType(type.getElementType());
  if (fitsLocal(memref))
    return LocalOp::create(builder, name, element, type.getShape());

  memref::ExtractStridedMetadataOp metadata;
  auto getMetadata = [&] {
    if (!metadata)
      metadata = memref::ExtractStridedMetadataOp::create(builder, memref);
    return metadata;
  };
  int64_t bytes = element.getIntOrFloatBitWidth() / 8;
  auto toBytes = [&](int64_t known, auto getDynamic) -> OpFoldResult {
    if (ShapedType::isStatic(known))
      return builder.getIndexAttr(known * bytes);
    Value elements = getDynamic();
    return builder.createOrFold<arith::MulIOp>(
        elements, createInteger(builder, builder.getIndexType(), bytes),
        arith::IntegerOverflowFlags::nsw);
  };
  auto [knownStrides, knownOffset] = type.getStridesAndOffset();
  OpFoldResult offset =
      toBytes(knownOffset, [&] { return getMetadata().getOffset(); });
  SmallVector<OpFoldResult> strides;
  for (auto [dimension, known] : llvm::enumerate(knownStrides))
    strides.push_back(
        toBytes(known, [&] { return getMetadata().getStrides()[dimension]; }));

  Value address =
      memref::ExtractAlignedPointerAsIndexOp::create(builder, memref);
  Value base = LLVM::IntToPtrOp::create(
      builder, builder.getType<LLVM::LLVMPointerType>(),
      castInteger(builder, address, builder.getI64Type()));
  return ViewOp::create(builder, name, element, base, offset, strides);
}

static void redirect(Operation *access, Value view) {
  if (auto update = dyn_cast<AtomicOp>(access))
    return update.getArrayMutable().assign(view);
  ImplicitLocOpBuilder builder(access->getLoc(), access);
  if (auto load = dyn_cast<memref::LoadOp>(access)) {
    load.replaceAllUsesWith(
        loadNumber(builder, load.getType(), view, load.getIndices()));
  } else {
    auto store = cast<memref::StoreOp>(access);
    storeNumber(builder, store.getValue(), view, store.getIndices());
  }
  access->erase();
}

static bool fitsView(MemRefType type) {
  return type.isStrided() && !type.getMemorySpace() &&
         getStorageType(type.getElementType());
}

ViewSources nu::importMemRefs(FunctionOpInterface function) {
  foldSubViews(function);
  DominanceInfo dominance(function);
  hoistDescriptions(function, dominance);
  // Two handles to one array must become one base.
  IRRewriter rewriter(function.getContext());
  eliminateCommonSubExpressions(rewriter, dominance, function);

  llvm::MapVector<Value, SmallVector<Operation *>> accesses;
  function.walk([&](Operation *op) {
    if (auto memref = getAccessedMemRef(op);
        memref && fitsView(memref.getType()))
      accesses[memref].push_back(op);
  });
  ViewSources sources;
  for (auto [number, entry] : llvm::enumerate(accesses)) {
    auto memref = cast<TypedValue<MemRefType>>(entry.first);
    Value view = createView(memref, getName(memref, number));
    for (Operation *access : entry.second)
      redirect(access, view);
    if (auto op = view.getDefiningOp<ViewOp>())
      sources[op] = memref;
    else
      memref.getDefiningOp()->erase();
  }
  return sources;
}
