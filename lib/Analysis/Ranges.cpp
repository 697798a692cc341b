//===- Ranges.cpp - How few bits integer arithmetic needs -----------------===//

#include "Nu/Analysis/Ranges.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::nu;

constexpr unsigned maxDepth = 256;

static bool isInteger(Value value) { return value.getType().isInteger(); }

ConstantIntRanges Ranges::get(Value value, unsigned depth) {
  if (auto found = known.find(value); found != known.end())
    return found->second;
  auto getOf = [&](Value operand) { return get(operand, depth + 1); };
  auto range =
      ConstantIntRanges::maxRange(value.getType().getIntOrFloatBitWidth());
  Operation *op = depth < maxDepth ? value.getDefiningOp() : nullptr;
  if (auto branch = dyn_cast_or_null<scf::IfOp>(op)) {
    unsigned number = cast<OpResult>(value).getResultNumber();
    range = getOf(branch.thenYield().getOperand(number))
                .rangeUnion(getOf(branch.elseYield().getOperand(number)));
  } else if (auto select = dyn_cast_or_null<arith::SelectOp>(op)) {
    range =
        getOf(select.getTrueValue()).rangeUnion(getOf(select.getFalseValue()));
  } else if (auto absolute = dyn_cast_or_null<math::AbsIOp>(op)) {
    ConstantIntRanges operand = getOf(absolute.getOperand());
    if (!operand.smin().isMinSignedValue())
      range = ConstantIntRanges::fromSigned(
          APInt::getZero(operand.smin().getBitWidth()),
          llvm::APIntOps::smax(operand.smin().abs(), operand.smax().abs()));
  } else if (auto inferred = dyn_cast_or_null<InferIntRangeInterface>(op);
             inferred && isa<arith::ArithDialect>(op->getDialect()) &&
             op->getNumResults() == 1 &&
             llvm::all_of(op->getOperands(), isInteger)) {
    inferred.inferResultRanges(
        llvm::map_to_vector(op->getOperands(), getOf),
        [&](Value, const ConstantIntRanges &result) { range = result; });
  }
  return known.try_emplace(value, range).first->second;
}

std::optional<Narrowing> Ranges::findNarrowing(ValueRange values) {
  unsigned ownWidth = 0;
  unsigned signedWidth = 0;
  bool isSigned = false;
  for (Value value : values) {
    if (!isInteger(value))
      return std::nullopt;
    if (value.getType().isInteger(1))
      continue;
    ConstantIntRanges range = get(value);
    ownWidth = range.smin().getBitWidth();
    signedWidth = std::max({signedWidth, range.smin().getSignificantBits(),
                            range.smax().getSignificantBits()});
    isSigned |= range.smin().isNegative();
  }
  for (unsigned width : {8, 16})
    if (width < ownWidth && signedWidth - !isSigned <= width)
      return Narrowing{width, isSigned};
  return std::nullopt;
}

std::optional<Narrowing> Ranges::findNarrowing(Operation *op) {
  bool isShift = isa<arith::ShLIOp, arith::ShRSIOp, arith::ShRUIOp>(op);
  if (!isShift &&
      !isa<arith::AddIOp, arith::SubIOp, arith::MulIOp, arith::AndIOp,
           arith::OrIOp, arith::XOrIOp, arith::SelectOp, arith::CmpIOp,
           arith::MinSIOp, arith::MaxSIOp, arith::MinUIOp, arith::MaxUIOp,
           arith::DivSIOp, arith::DivUIOp, math::AbsIOp>(op))
    return std::nullopt;
  SmallVector<Value> values = op->getOperands();
  values.push_back(op->getResult(0));
  std::optional<Narrowing> narrowing = findNarrowing(values);
  if (!narrowing ||
      (isShift && get(op->getOperand(1)).umax().uge(narrowing->width)))
    return std::nullopt;
  // These do not commute with extending the sign.
  if (narrowing->isSigned && isa<arith::ShRUIOp, arith::DivUIOp>(op))
    return std::nullopt;
  // A divisor that is masked off, or a magnitude, must keep its meaning.
  if (isa<arith::DivSIOp, arith::DivUIOp>(op)
          ? !isSpeculatable(op)
          : !narrowing->isSigned && isa<math::AbsIOp>(op))
    return std::nullopt;
  return narrowing;
}
