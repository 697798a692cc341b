//===- Narrowing.cpp - Integer vectors in cheaper types -------------------===//

#include "Narrowing.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::nu;

/// The name of the operation that does the same to values that are not
/// negative.
static StringRef getUnsignedName(Operation *op) {
  return TypeSwitch<Operation *, StringRef>(op)
      .Case([](arith::ShRSIOp) { return arith::ShRUIOp::getOperationName(); })
      .Case([](arith::MinSIOp) { return arith::MinUIOp::getOperationName(); })
      .Case([](arith::MaxSIOp) { return arith::MaxUIOp::getOperationName(); })
      .Case([](arith::DivSIOp) { return arith::DivUIOp::getOperationName(); })
      .Default(op->getName().getStringRef());
}

static arith::CmpIPredicate makeUnsigned(arith::CmpIPredicate predicate) {
  using enum arith::CmpIPredicate;
  for (auto [from, to] :
       {std::pair(slt, ult), {sle, ule}, {sgt, ugt}, {sge, uge}})
    if (predicate == from)
      return to;
  return predicate;
}

Value nu::emitNarrowed(ImplicitLocOpBuilder &builder, Operation *op,
                       ValueRange operands, Narrowing narrowing) {
  auto wide = cast<VectorType>(operands.back().getType());
  VectorType type = wide.clone(builder.getIntegerType(narrowing.width));
  SmallVector<Value> narrow = operands;
  for (Value &operand : narrow)
    if (operand.getType() == wide)
      operand = arith::TruncIOp::create(builder, type, operand);
  if (auto compare = dyn_cast<arith::CmpIOp>(op))
    return arith::CmpIOp::create(builder,
                                 narrowing.isSigned
                                     ? compare.getPredicate()
                                     : makeUnsigned(compare.getPredicate()),
                                 narrow[0], narrow[1]);
  // A new operation has none of the overflow flags of the old one.
  StringRef name =
      narrowing.isSigned ? op->getName().getStringRef() : getUnsignedName(op);
  Value result =
      builder.create({op->getLoc(), name, narrow, type})->getResult(0);
  if (narrowing.isSigned)
    return arith::ExtSIOp::create(builder, wide, result);
  return arith::ExtUIOp::create(builder, wide, result);
}

Value nu::emitDivisionInReals(ImplicitLocOpBuilder &builder, Operation *op,
                              Value dividend, Value divisor) {
  auto type = cast<VectorType>(dividend.getType());
  VectorType reals = type.clone(builder.getF64Type());
  Value quotient;
  if (isa<arith::DivSIOp, arith::RemSIOp>(op))
    quotient = arith::FPToSIOp::create(
        builder, type,
        arith::DivFOp::create(
            builder, arith::SIToFPOp::create(builder, reals, dividend),
            arith::SIToFPOp::create(builder, reals, divisor)));
  else
    quotient = arith::FPToUIOp::create(
        builder, type,
        arith::DivFOp::create(
            builder, arith::UIToFPOp::create(builder, reals, dividend),
            arith::UIToFPOp::create(builder, reals, divisor)));
  if (isa<arith::DivSIOp, arith::DivUIOp>(op))
    return quotient;
  return arith::SubIOp::create(
      builder, dividend, arith::MulIOp::create(builder, quotient, divisor));
}
