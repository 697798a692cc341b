//===- RowLookups.cpp - Scheduled code looks up its rows ------------------===//

#include "RowLookups.h"

#include "Nu/Dialect/RowTables.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/CSE.h"

using namespace mlir;
using namespace mlir::nu;
using namespace mlir::nu::raising;

namespace {
/// Rewrites the accesses to one array.
class RowLookups {
public:
  RowLookups(Value table, int64_t stride, DominanceInfo &dominance)
      : table(table), stride(stride), dominance(dominance),
        builder(table.getLoc(), table.getContext()), i64(builder.getI64Type()),
        pointer(table.getType()) {}

  template <typename Access>
  void rewrite(Access access);

private:
  Value toI64(OpFoldResult number, VectorType lanes = nullptr);
  Value lookUp(Value row, Value mask);
  Value gatherAddresses(ViewOp view, ValueRange subscripts, Value mask,
                        VectorType lanes);

  Value table;
  int64_t stride;
  DominanceInfo &dominance;
  ImplicitLocOpBuilder builder;
  Type i64, pointer;
  /// The pointers that were loaded whatever a mask says.
  DenseMap<Value, SmallVector<Value>> known;
};
} // namespace

Value RowLookups::toI64(OpFoldResult number, VectorType lanes) {
  Value value =
      getValueOrCreateConstantIndexOp(builder, builder.getLoc(), number);
  auto vector = dyn_cast<VectorType>(value.getType());
  Type type = vector ? vector.clone(i64) : i64;
  if (getElementTypeOrSelf(value).isIndex())
    value = arith::IndexCastOp::create(builder, type, value);
  else if (value.getType() != type)
    value = arith::ExtSIOp::create(builder, type, value);
  if (lanes && !vector)
    value = vector::BroadcastOp::create(builder, lanes.clone(i64), value);
  return value;
}

Value RowLookups::lookUp(Value row, Value mask) {
  for (Value loaded : known[row])
    if (dominance.properlyDominates(loaded, &*builder.getInsertionPoint()))
      return loaded;
  Value entry = LLVM::GEPOp::create(
      builder, pointer, LLVM::LLVMArrayType::get(builder.getI8Type(), stride),
      table, ValueRange(toI64(row)));
  if (!mask)
    return known[row].emplace_back(
        LLVM::LoadOp::create(builder, pointer, entry));
  // With every lane off, the table may have no such row.
  auto branch = scf::IfOp::create(
      builder, pointer,
      vector::ReductionOp::create(builder, vector::CombiningKind::OR, mask),
      /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(branch.thenBlock());
  scf::YieldOp::create(
      builder, ValueRange(LLVM::LoadOp::create(builder, pointer, entry)));
  builder.setInsertionPointToStart(branch.elseBlock());
  scf::YieldOp::create(builder,
                       ValueRange(LLVM::ZeroOp::create(builder, pointer)));
  return branch.getResult(0);
}

/// The address of each lane, where the lanes have rows of their own.
Value RowLookups::gatherAddresses(ViewOp view, ValueRange subscripts,
                                  Value mask, VectorType lanes) {
  OpFoldResult zero = builder.getIndexAttr(0),
               step = builder.getIndexAttr(stride);
  Value entries =
      ViewOp::create(builder, view.getName(), i64, table, zero, step);
  Value sum =
      arith::AddIOp::create(builder,
                            LoadOp::create(builder, lanes.clone(i64), entries,
                                           subscripts.take_front(), mask),
                            toI64(view.getOffset(), lanes));
  SmallVector<OpFoldResult> strides = view.getStrides();
  for (auto [subscript, bytes] :
       llvm::drop_begin(llvm::zip_equal(subscripts, strides))) {
    Value position = toI64(subscript, lanes);
    sum = arith::AddIOp::create(
        builder, sum,
        arith::MulIOp::create(builder, position, toI64(bytes, lanes)));
  }
  return LLVM::IntToPtrOp::create(builder, lanes.clone(pointer), sum);
}

template <typename Access>
void RowLookups::rewrite(Access access) {
  auto view = access.getView().template getDefiningOp<ViewOp>();
  if (!view || view.getBase() != table)
    return;
  builder.setInsertionPoint(access);
  builder.setLoc(access.getLoc());
  Value row = access.getSubscripts().front(), mask = access.getMask();
  auto lanes = dyn_cast<VectorType>(row.getType());
  if (!lanes) {
    access.getViewMutable().set(
        ViewOp::create(builder, view.getName(), view.getType().getElementType(),
                       lookUp(row, mask), view.getOffset(),
                       ArrayRef(view.getStrides()).drop_front()));
    access.getSubscriptsMutable().erase(0);
    return;
  }

  Value addresses = gatherAddresses(view, access.getSubscripts(), mask, lanes);
  if (!mask)
    mask = arith::ConstantOp::create(
        builder,
        DenseElementsAttr::get(lanes.clone(builder.getI1Type()), true));
  unsigned alignment = view.getType().getElementBytes();
  if constexpr (std::is_same_v<Access, LoadOp>) {
    Value zero = arith::ConstantOp::create(
        builder, builder.getZeroAttr(access.getType()));
    access.replaceAllUsesWith(
        LLVM::masked_gather::create(builder, access.getType(), addresses, mask,
                                    zero, alignment)
            .getResult());
  } else {
    LLVM::masked_scatter::create(builder, access.getValue(), addresses, mask,
                                 alignment);
  }
  access.erase();
}

RowTables raising::findRowTables(func::FuncOp function) {
  RowTables tables;
  for (Value argument : function.getArguments())
    if (int64_t stride = getRowTableStride(argument))
      tables.emplace_back(argument, stride);
  return tables;
}

void raising::lookUpRows(func::FuncOp function, const RowTables &tables) {
  if (tables.empty())
    return;
  // Accesses to one row then have one subscript for it.
  DominanceInfo dominance(function);
  IRRewriter rewriter(function.getContext());
  eliminateCommonSubExpressions(rewriter, dominance, function);

  for (auto [table, stride] : tables) {
    RowLookups lookups(table, stride, dominance);
    function.walk([&](Operation *op) {
      if (auto load = dyn_cast<LoadOp>(op))
        lookups.rewrite(load);
      else if (auto store = dyn_cast<StoreOp>(op))
        lookups.rewrite(store);
    });
  }
}

void raising::declareRowCheck(ModuleOp module) {
  if (SymbolTable::symbolKnownUseEmpty(
          StringAttr::get(module.getContext(), rowCheckName),
          &module.getBodyRegion()))
    return;
  auto builder = OpBuilder::atBlockBegin(module.getBody());
  Type i64 = builder.getI64Type();
  LLVM::LLVMFuncOp::create(
      builder, module.getLoc(), rowCheckName,
      LLVM::LLVMFunctionType::get(
          i64, {builder.getType<LLVM::LLVMPointerType>(), i64, i64}));
}
