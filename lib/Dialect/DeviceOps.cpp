//===- DeviceOps.cpp - Kernels and their data -----------------------------===//

#include "Nu/Dialect/DeviceOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace mlir::nu;

#define GET_OP_CLASSES
#include "Nu/Dialect/DeviceOps.cpp.inc"

std::optional<std::string> nu::checkGroupSizes(ArrayRef<int64_t> sizes) {
  if (sizes.empty() || sizes.size() > maxGridRank)
    return "a grid has one, two or three dimensions";
  int64_t items = 1;
  for (int64_t size : sizes)
    if (size < 1 || size > maxGroupSize || (items *= size) > maxGroupSize)
      return llvm::formatv("a group has between 1 and {0} work-items",
                           maxGroupSize);
  return std::nullopt;
}

LogicalResult GridOp::verifyRegions() {
  if (std::optional<std::string> fault = checkGroupSizes(getGroupSizes()))
    return emitError(*fault);
  if (getRanges()) {
    Type index = IndexType::get(getContext());
    if (getExtents().size() != 1 || getGroupSizes() != ArrayRef<int64_t>{1} ||
        getSharedBytes() ||
        !llvm::equal(getBody()->getArgumentTypes(), ArrayRef{index, index}))
      return emitOpError("with ranges needs one extent, groups of one, and one "
                         "region that takes two indices");
    return success();
  }
  if (getExtents().size() != getGroupSizes().size() ||
      !llvm::equal(getBody()->getArgumentTypes(), getExtents().getTypes()))
    return emitOpError("needs one group size and one index for each extent");
  if (getGroupRegion().empty() && !getSharedBytes())
    return success();
  SmallVector<Type> types(2 * getExtents().size(),
                          IndexType::get(getContext()));
  types.push_back(getGroupMemoryType(getContext()));
  if (getGroupRegion().empty() ||
      !llvm::equal(getGroupRegion().getArgumentTypes(), types))
    return emitOpError("needs a second region that takes two indices for each "
                       "extent, and a ")
           << types.back();
  if (uint64_t bytes = getSharedBytes().value_or(0);
      bytes == 0 || bytes > maxGroupBytes)
    return emitOpError("must share between 1 and ")
           << maxGroupBytes << " bytes";
  return success();
}

LogicalResult SyncOp::verify() {
  auto grid = (*this)->getParentOfType<GridOp>();
  if (!grid || !grid.getGroupRegion().isAncestor((*this)->getParentRegion()))
    return emitOpError("must be in the second region of a 'nu.grid'");
  return success();
}

LogicalResult RepaysOp::verifyRegions() {
  if (!llvm::all_of(*getBody(), llvm::IsaPred<ReadsOp, WritesOp>))
    return emitOpError("may hold only 'nu.reads' and 'nu.writes'");
  return success();
}

static LogicalResult verifySlice(Operation *op, ValueRange slice) {
  if (slice.empty() || slice.size() == 3)
    return success();
  return op->emitOpError("needs a first byte, an end and a step for its slice");
}

LogicalResult ReadsOp::verify() { return verifySlice(*this, getSlice()); }
LogicalResult WritesOp::verify() { return verifySlice(*this, getSlice()); }

void nu::announceReadsAnywhere(ImplicitLocOpBuilder &builder) {
  Value null =
      LLVM::ZeroOp::create(builder, builder.getType<LLVM::LLVMPointerType>());
  Value begin = arith::ConstantIndexOp::create(builder, 0);
  Value end = arith::ConstantIndexOp::create(builder, INT64_MAX);
  ReadsOp::create(builder, null, begin, end, ValueRange());
}

static constexpr StringLiteral exactFunctions[] = {
    "ceil", "copysign",  "fabs", "floor", "fma",  "fmax",
    "fmin", "nearbyint", "rint", "round", "sqrt", "trunc"};

static constexpr StringLiteral libraryFunctions[] = {
    "acos",      "acosh", "asin",  "asinh", "atan",  "atan2", "atanh", "cbrt",
    "cos",       "cosh",  "erf",   "erfc",  "exp",   "exp10", "exp2",  "expm1",
    "fdim",      "fmod",  "hypot", "log",   "log10", "log1p", "log2",  "pow",
    "remainder", "rsqrt", "sin",   "sinh",  "tan",   "tanh",  "tgamma"};

/// The name that the function of `op` has for `double`, or an empty one.
static StringRef getFunctionName(Operation *op) {
  if (auto call = dyn_cast<LibmOp>(op)) {
    StringRef name = call.getCallee();
    return call.getType().isF64() || name.consume_back("f") ? name : "";
  }
  if (isa<arith::RemFOp>(op))
    return "fmod";
  if (isa<math::PowFOp>(op))
    return "pow";
  return isa<math::MathDialect>(op->getDialect()) ? op->getName().stripDialect()
                                                  : "";
}

std::optional<MathFunction> nu::findMathFunction(Operation *op) {
  if (op->getNumResults() != 1 || !op->getDialect())
    return std::nullopt;
  Type type = op->getResult(0).getType();
  if (!isa<Float32Type, Float64Type>(type) ||
      llvm::any_of(op->getOperandTypes(),
                   [&](Type operand) { return operand != type; }))
    return std::nullopt;
  return findMathFunction(getFunctionName(op), op->getNumOperands());
}

std::string MathFunction::getIntrinsic() const {
  return ("llvm." + llvm::StringSwitch<StringRef>(name)
                        .Case("fmax", "maxnum")
                        .Case("fmin", "minnum")
                        .Case("nearbyint", "rint")
                        .Default(name))
      .str();
}

std::optional<MathFunction> nu::findMathFunction(StringRef name,
                                                 size_t arguments) {
  size_t arity =
      name == "fma" ? 3
      : llvm::is_contained({"atan2", "copysign", "fdim", "fmax", "fmin", "fmod",
                            "hypot", "pow", "remainder"},
                           name)
          ? 2
          : 1;
  bool isExact = llvm::is_contained(exactFunctions, name);
  if (arguments != arity ||
      (!isExact && !llvm::is_contained(libraryFunctions, name)))
    return std::nullopt;
  return MathFunction{name, isExact};
}
