//===- Induction.cpp - The arithmetic of counted loops --------------------===//

#include "Induction.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::nu;
using namespace mlir::nu::raising;
using arith::CmpIPredicate;

static unsigned getWidth(Value value) {
  return value.getType().getIntOrFloatBitWidth();
}

Value ExactMath::constant(int64_t value, Type type) {
  return arith::ConstantIntOp::create(builder, loc, type, value);
}

Value ExactMath::convert(Value value, Type type, bool isSigned) {
  if (value.getType() == type)
    return value;
  if (getWidth(value) > type.getIntOrFloatBitWidth())
    return build<arith::TruncIOp>(
        type, value, isSigned ? nsw : arith::IntegerOverflowFlags::nuw);
  return isSigned ? build<arith::ExtSIOp>(type, value)
                  : build<arith::ExtUIOp>(type, value);
}

Value ExactMath::wrap(Value value, Type type) {
  return value.getType() == type ? value : build<arith::TruncIOp>(type, value);
}

void ExactMath::require(CmpIPredicate predicate, Value lhs, Value rhs) {
  Value holds = build<arith::CmpIOp>(predicate, lhs, rhs);
  if (!matchPattern(holds, m_One()))
    RequireOp::create(builder, loc, holds);
}

bool raising::dependsOnData(ArrayRef<Value> values) {
  llvm::SetVector<Value> sources(llvm::from_range, values);
  for (unsigned i = 0; i < sources.size(); ++i) {
    Operation *op = sources[i].getDefiningOp();
    if (op && (op->getNumRegions() || !isMemoryEffectFree(op)))
      return true;
    if (op)
      sources.insert_range(op->getOperands());
  }
  return false;
}

Value raising::negate(OpBuilder &builder, Value condition) {
  ExactMath math{builder, condition.getLoc()};
  if (auto test = condition.getDefiningOp<arith::CmpIOp>())
    return math.build<arith::CmpIOp>(
        arith::invertPredicate(test.getPredicate()), test.getLhs(),
        test.getRhs());
  return math.build<arith::XOrIOp>(condition,
                                   math.constant(1, condition.getType()));
}

static bool hasNoSignedWrap(Operation *op) {
  return cast<arith::ArithIntegerOverflowFlagsInterface>(op).hasNoSignedWrap();
}

std::optional<Shifted> InductionMatcher::matchSum(Operation *op) {
  Value moving = op->getOperand(0), fixed = op->getOperand(1);
  if (isa<arith::AddIOp>(op) && hoister.hoist(moving))
    std::swap(moving, fixed);
  std::optional<Shifted> sum =
      hoister.hoist(fixed) ? matchShifted(moving) : std::nullopt;
  if (!sum)
    return std::nullopt;
  // Sums of narrow terms cannot overflow 64 bits.
  auto flags =
      getWidth(fixed) < 64 ? ExactMath::nsw : arith::IntegerOverflowFlags::none;
  Value term = math.widen(fixed);
  sum->offset = isa<arith::AddIOp>(op)
                    ? math.build<arith::AddIOp>(term, sum->offset, flags)
                    : math.build<arith::SubIOp>(sum->offset, term, flags);
  sum->isExact &= hasNoSignedWrap(op);
  return sum;
}

std::optional<Shifted> InductionMatcher::matchCast(Operation *op) {
  Value source = op->getOperand(0);
  std::optional<Shifted> sum = matchShifted(source);
  if (!sum)
    return std::nullopt;
  if (isa<arith::TruncIOp>(op)) {
    if (getWidth(op->getResult(0)) < getWidth(loop.inits[sum->carried]))
      return std::nullopt;
    sum->isExact &= hasNoSignedWrap(op);
    return sum;
  }
  bool isSigned = isa<arith::ExtSIOp>(op);
  sum->fits.push_back({sum->offset, getWidth(source), isSigned});
  sum->isExact &= isSigned;
  return sum;
}

std::optional<Shifted> InductionMatcher::matchShifted(Value value) {
  if (!isa<IntegerType>(value.getType()) || getWidth(value) == 1)
    return std::nullopt;
  auto argument = dyn_cast<BlockArgument>(value);
  if (argument && argument.getOwner() == &loop.test)
    return Shifted{argument.getArgNumber(),
                   math.constant(0, math.builder.getI64Type())};
  Operation *op = value.getDefiningOp();
  if (isa_and_present<arith::AddIOp, arith::SubIOp>(op))
    return matchSum(op);
  if (isa_and_present<arith::ExtSIOp, arith::ExtUIOp, arith::TruncIOp>(op))
    return matchCast(op);
  return std::nullopt;
}

std::optional<Shifted> InductionMatcher::matchStep(unsigned carried) {
  std::optional<Shifted> next = matchShifted(loop.nexts[carried]);
  return next && next->carried == carried ? next : std::nullopt;
}

/// The operands of `condition` if it is `holds` only when both of them are.
static SmallVector<Value, 2> splitConjunction(Value condition, bool holds) {
  Operation *op = condition.getDefiningOp();
  if (holds ? isa<arith::AndIOp>(op) : isa<arith::OrIOp>(op))
    return op->getOperands();
  auto select = dyn_cast<arith::SelectOp>(op);
  if (select && holds && matchPattern(select.getFalseValue(), m_Zero()))
    return {select.getCondition(), select.getTrueValue()};
  if (select && !holds && matchPattern(select.getTrueValue(), m_One()))
    return {select.getCondition(), select.getFalseValue()};
  return {};
}

static CmpIPredicate swapOperands(CmpIPredicate predicate) {
  using enum CmpIPredicate;
  for (auto [less, greater] : {std::pair(slt, sgt), std::pair(sle, sge),
                               std::pair(ult, ugt), std::pair(ule, uge)})
    if (predicate == less || predicate == greater)
      return predicate == less ? greater : less;
  return predicate;
}

LogicalResult InductionMatcher::matchTests(Value condition, bool holds,
                                           SmallVectorImpl<ExitTest> &tests,
                                           SmallVectorImpl<Value> &invariants) {
  if (hoister.hoist(condition)) {
    invariants.push_back(holds ? condition : negate(math.builder, condition));
    return success();
  }
  if (!condition.getDefiningOp())
    return failure();
  if (auto flip = condition.getDefiningOp<arith::XOrIOp>();
      flip && matchPattern(flip.getRhs(), m_One()))
    return matchTests(flip.getLhs(), !holds, tests, invariants);
  if (auto parts = splitConjunction(condition, holds); !parts.empty())
    return success(succeeded(matchTests(parts[0], holds, tests, invariants)) &&
                   succeeded(matchTests(parts[1], holds, tests, invariants)));

  auto test = condition.getDefiningOp<arith::CmpIOp>();
  if (!test)
    return failure();
  Value moving = test.getLhs(), bound = test.getRhs();
  CmpIPredicate predicate =
      holds ? test.getPredicate() : arith::invertPredicate(test.getPredicate());
  if (hoister.hoist(moving)) {
    std::swap(moving, bound);
    predicate = swapOperands(predicate);
  }
  std::optional<Shifted> index =
      hoister.hoist(bound) ? matchShifted(moving) : std::nullopt;
  if (!index || predicate == CmpIPredicate::eq)
    return failure();
  tests.push_back({*index, predicate, bound});
  return success();
}
