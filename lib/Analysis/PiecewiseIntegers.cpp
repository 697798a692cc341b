//===- PiecewiseIntegers.cpp - Extrema, quotients, masks and choices ------===//

#include "Integers.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::nu;

/// The `r = x % n` of Fortran's `modulo`: `r != 0 && (x ^ n) < 0 ? r + n : r`.
static arith::RemSIOp matchModulo(arith::SelectOp select) {
  using matchers::m_Val;
  auto remainder = select.getFalseValue().getDefiningOp<arith::RemSIOp>();
  auto both = select.getCondition().getDefiningOp<arith::AndIOp>();
  if (!remainder || !both)
    return nullptr;
  auto compares = [](Value value, arith::CmpIPredicate predicate, auto left) {
    auto test = value.getDefiningOp<arith::CmpIOp>();
    return test && test.getPredicate() == predicate &&
           m_Op<arith::CmpIOp>(left, m_Zero()).match(test);
  };
  auto x = m_Val(remainder.getLhs()), n = m_Val(remainder.getRhs());
  bool isModulo =
      compares(both.getLhs(), arith::CmpIPredicate::ne, m_Val(remainder)) &&
      compares(both.getRhs(), arith::CmpIPredicate::slt,
               m_Op<arith::XOrIOp>(x, n)) &&
      matchPattern(select.getTrueValue(),
                   m_Op<arith::AddIOp>(m_Val(remainder), n));
  return isModulo ? remainder : nullptr;
}

std::optional<Integers::Form> Integers::evaluatePiecewise(Operation *op) {
  using Result = std::optional<Form>;
  auto divide = [&](bool isSigned, bool isRemainder,
                    bool roundsDown) -> Result {
    std::optional<int64_t> divisor = getConstantIntValue(op->getOperand(1));
    if (divisor)
      return evaluateQuotient(op, isSigned, *divisor, isRemainder, roundsDown);
    return isRemainder ? evaluateRemainder(op, isSigned) : std::nullopt;
  };
  auto shift = [&](bool isSigned) -> Result {
    std::optional<int64_t> bits = getConstantIntValue(op->getOperand(1));
    if (!bits || *bits < 0 || *bits > 32)
      return std::nullopt;
    return evaluateQuotient(op, isSigned, int64_t{1} << *bits, false, true);
  };
  auto extendBit = [&](int64_t set) -> Result {
    if (!op->getOperand(0).getType().isInteger(1))
      return std::nullopt;
    return evaluateSelect(op->getOperand(0), {Form{set}, Form{0}});
  };
  return TypeSwitch<Operation *, Result>(op)
      .Case([&](arith::MinSIOp) { return evaluateExtremum(op, true, true); })
      .Case([&](arith::MaxSIOp) { return evaluateExtremum(op, true, false); })
      .Case([&](arith::MinUIOp) { return evaluateExtremum(op, false, true); })
      .Case([&](arith::MaxUIOp) { return evaluateExtremum(op, false, false); })
      .Case([&](arith::DivSIOp) { return divide(true, false, false); })
      .Case([&](arith::FloorDivSIOp) { return divide(true, false, true); })
      .Case([&](arith::DivUIOp) { return divide(false, false, true); })
      .Case([&](arith::RemSIOp) { return divide(true, true, false); })
      .Case([&](arith::RemUIOp) { return divide(false, true, true); })
      .Case([&](arith::ShRSIOp) { return shift(true); })
      .Case([&](arith::ShRUIOp) { return shift(false); })
      .Case([&](arith::AndIOp) { return evaluateMask(op); })
      .Case([&](arith::SelectOp select) {
        if (arith::RemSIOp remainder = matchModulo(select))
          if (auto form = evaluateRemainder(remainder, true, /*isModulo=*/true))
            return form;
        return evaluateSelect(select.getCondition(),
                              {evaluateAs(select.getTrueValue(), true),
                               evaluateAs(select.getFalseValue(), true)});
      })
      .Case([&](arith::ExtSIOp) { return extendBit(-1); })
      .Case([&](arith::ExtUIOp) { return extendBit(1); })
      .Default(std::nullopt);
}

Integers::Form Integers::derive(const isl::pw_aff &function,
                                ArrayRef<Form> operands, bool isSigned) {
  Form form{0, isSigned, !isSigned};
  SmallVector<Polynomial> values;
  for (const Form &operand : operands) {
    form.inherit(operand);
    values.push_back(operand.value);
  }
  form.value = symbols.addDerived(function, values);
  return form;
}

std::optional<Integers::Form>
Integers::evaluateExtremum(Operation *op, bool isSigned, bool isMin) {
  Form left = evaluateAs(op->getOperand(0), isSigned);
  Form right = evaluateAs(op->getOperand(1), isSigned);
  std::optional<isl::pw_aff> a = symbols.toAffine(left.value);
  std::optional<isl::pw_aff> b = symbols.toAffine(right.value);
  if (!a || !b)
    return std::nullopt;
  return derive(isMin ? a->min(*b) : a->max(*b), {left, right}, isSigned);
}

std::optional<Integers::Form>
Integers::evaluateQuotient(Operation *op, bool isSigned, int64_t divisor,
                           bool isRemainder, bool roundsDown) {
  if (divisor <= 0 || divisor > (1 << 20))
    return std::nullopt;
  Form dividend = evaluateAs(op->getOperand(0), isSigned);
  bool isScattered =
      symbols.getWeight(dividend.value, divisor) > maxDividendWeight;
  if (isRemainder && (isScattered || symbols.dependsOnData(dividend.value)))
    return evaluateRemainder(op, isSigned);
  // One scaled index, as in `i * 640 / 480`, is still cheap.
  if (isScattered && symbols.getWeight(dividend.value) >
                         static_cast<double>(dividend.value.getContent()))
    return std::nullopt;
  if (!symbols.toAffine(dividend.value))
    dividend = getUnknown(64, isSigned);
  isl::pw_aff a = symbols.toAffine(dividend.value).value_or(isl::pw_aff());
  isl::pw_aff b = symbols.getConstant(divisor);
  isl::pw_aff quotient = roundsDown ? a.div(b).floor() : a.tdiv_q(b);
  return derive(isRemainder ? a.sub(quotient.mul(b)) : quotient, dividend,
                isSigned);
}

/// A remainder that `evaluateQuotient` does not model is affine where it wraps
/// an index around a periodic boundary, and is otherwise only bounded. With
/// `isModulo`, only the first counts, and the dividend may be negative.
std::optional<Integers::Form>
Integers::evaluateRemainder(Operation *op, bool isSigned, bool isModulo) {
  Form dividend = evaluateAs(op->getOperand(0), isSigned);
  Form divisor = evaluateAs(op->getOperand(1), isSigned);
  if (isModulo)
    dividend.value = dividend.value + divisor.value;
  std::optional<isl::pw_aff> x = symbols.toAffine(dividend.value);
  std::optional<isl::pw_aff> n = symbols.toAffine(divisor.value);
  if (!n || symbols.varies(divisor.value))
    return std::nullopt;
  divisor.needs.push_back({divisor.value, 1, unlimited});

  isl::pw_aff zero = symbols.getConstant(0);
  if (x && !symbols.dependsOnData(dividend.value) &&
      !divisor.value.getConstant()) {
    isl::pw_aff once = x->sub(*n);
    isl::pw_aff twice = once.sub(*n);
    isl::set usual = domain.intersect(n->ge_set(symbols.getConstant(16)));
    isl::set near = x->ge_set(zero).intersect(twice.lt_set(*n));
    if (usual.is_subset(near).is_true()) {
      dividend.needs.push_back({dividend.value, 0, unlimited});
      dividend.needs.push_back(
          {divisor.value * 3 - dividend.value, 1, unlimited});
      isl::pw_aff wrapped =
          x->intersect_domain(once.lt_set(zero))
              .union_add(once.intersect_domain(
                  once.ge_set(zero).intersect(twice.lt_set(zero))))
              .union_add(twice.intersect_domain(
                  once.ge_set(zero).intersect(twice.ge_set(zero))));
      return derive(wrapped, {dividend, divisor}, isSigned);
    }
  }
  if (isModulo)
    return std::nullopt;
  // An unsigned remainder has its bounds however the dividend wraps.
  if (!isSigned)
    dividend = {};
  auto describe = [&](const isl::pw_aff &value) {
    isl::set negative = value.gt_set(n->neg());
    if (x)
      negative = negative.intersect(x->lt_set(zero));
    return value.lt_set(*n).intersect(
        isSigned ? value.ge_set(zero).unite(negative) : value.ge_set(zero));
  };
  Form form{symbols.addUnknown(describe, dividend.value), isSigned, !isSigned,
            divisor.needs};
  form.inherit(dividend);
  return form;
}

std::optional<Integers::Form> Integers::evaluateMask(Operation *op) {
  std::optional<int64_t> mask = getConstantIntValue(op->getOperand(1));
  if (!mask || *mask < 0 || *mask >= (1 << 20))
    return std::nullopt;
  Form operand = evaluate(op->getOperand(0));
  std::optional<isl::pw_aff> x = symbols.toAffine(operand.value);
  isl::pw_aff size = symbols.getConstant(*mask + 1);
  auto describe = [&](const isl::pw_aff &value) {
    return value.ge_set(symbols.getConstant(0)).intersect(value.lt_set(size));
  };
  bool isExact =
      x && llvm::isMask_64(*mask) && !symbols.dependsOnData(operand.value) &&
      symbols.getWeight(operand.value, *mask + 1) <= maxDividendWeight;
  Form form =
      isExact ? derive(x->sub(x->div(size).floor().mul(size)), operand, true)
              : Form{symbols.addUnknown(describe)};
  form.isUnsigned = true;
  return form;
}

std::optional<Integers::Form>
Integers::evaluateSelect(Value choice, SmallVector<Form> operands) {
  std::optional<isl::pw_aff> a = symbols.toAffine(operands[0].value);
  std::optional<isl::pw_aff> b = symbols.toAffine(operands[1].value);
  if (!a || !b)
    return std::nullopt;
  if (std::optional<Test> condition = test(choice)) {
    operands.append(condition->operands);
    return derive(a->intersect_domain(condition->holds)
                      .union_add(b->subtract_domain(condition->holds)),
                  operands, true);
  }
  auto describe = [&](const isl::pw_aff &value) {
    return value.eq_set(*a).unite(value.eq_set(*b));
  };
  Form form{
      symbols.addUnknown(describe, {operands[0].value, operands[1].value})};
  for (const Form &operand : operands)
    form.inherit(operand);
  return form;
}
