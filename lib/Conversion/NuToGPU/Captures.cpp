//===- Captures.cpp - What a kernel takes from its host -------------------===//

#include "Common/Builders.h"
#include "NuToGPU/Grids.h"

using namespace mlir;
using namespace mlir::nu;

Value nu::packScalar(ImplicitLocOpBuilder &builder, Value scalar) {
  if (auto type = dyn_cast<FloatType>(scalar.getType()))
    scalar = arith::BitcastOp::create(
        builder, builder.getIntegerType(type.getWidth()), scalar);
  return castInteger(builder, scalar, builder.getI64Type());
}

Value nu::unpackScalar(ImplicitLocOpBuilder &builder, Value bits, Type type) {
  if (!isa<FloatType>(type))
    return castInteger(builder, bits, type);
  return arith::BitcastOp::create(
      builder, type,
      castInteger(builder, bits,
                  builder.getIntegerType(type.getIntOrFloatBitWidth())));
}

static bool isScalar(Type type) {
  return type.isIndex() ||
         (type.isSignlessIntOrFloat() && type.getIntOrFloatBitWidth() <= 64);
}

LogicalResult Captures::add(Value value) {
  Operation *definition = value.getDefiningOp();
  if (bases.contains(value) || copied.contains(definition))
    return success();
  // The size of a rank's scratch is computed in 128 bits.
  bool isWide = value.getType().isInteger() && !isScalar(value.getType()) &&
                definition && !repeated.empty() && isPure(definition) &&
                definition->getNumRegions() == 0;
  if (isWide || matchPattern(value, m_Constant()) ||
      isa_and_present<ViewOp>(definition) || repeated.contains(definition)) {
    for (Value operand : definition->getOperands())
      if (failed(add(operand)))
        return failure();
    copied.insert(definition);
    return success();
  }
  if (isa<LLVM::LLVMPointerType>(value.getType()))
    return grid.emitError("this kernel uses memory that no 'nu.reads' or "
                          "'nu.writes' in it names");
  if (!isScalar(value.getType()))
    return grid.emitError("cannot pass a ")
           << value.getType() << " to a kernel";
  scalars.insert(value);
  return success();
}

LogicalResult Captures::find(Block &code) {
  auto isOutside = [&](Value value) {
    return !grid->isAncestor(value.getParentRegion()->getParentOp());
  };
  for (Operation &op :
       llvm::make_filter_range(*grid.getBody(), isAnnouncement)) {
    if (!llvm::all_of(op.getOperands(), isOutside))
      return op.emitOpError("must take values from outside its grid");
    bases.insert(op.getOperand(0));
  }
  SetVector<Value> used;
  used.insert_range(grid.getExtents());
  for (Operation &root : code)
    if (!isAnnouncement(root))
      root.walk([&](Operation *op) {
        used.insert_range(
            llvm::make_filter_range(op->getOperands(), isOutside));
      });
  return success(
      llvm::all_of(used, [&](Value value) { return succeeded(add(value)); }));
}

/// A rank allocates its own scratch, for its own number of threads.
static DenseSet<Operation *> findRankLocalOps(Operation *function) {
  SetVector<Operation *> found;
  found.insert_range(collect<ThreadCountOp>(function));
  for (size_t next = 0; next < found.size(); ++next)
    found.insert_range(
        llvm::make_filter_range(found[next]->getUsers(), [](Operation *user) {
          return user->getNumRegions() == 0 && isMemoryEffectFree(user);
        }));
  found.insert_range(collect<ScratchOp>(function));
  return {found.begin(), found.end()};
}

LogicalResult Captures::findForRanks() {
  repeated = findRankLocalOps(grid->getParentOfType<FunctionOpInterface>());
  return failed(find(*grid.getBody())) ? failure() : add(grid.getWork());
}

void Captures::map(ImplicitLocOpBuilder &builder, ValueRange bits,
                   IRMapping &values) const {
  for (auto [scalar, word] : llvm::zip_first(scalars, bits))
    values.map(scalar, unpackScalar(builder, word, scalar.getType()));
  for (Operation *op : copied)
    builder.clone(*op, values);
}
