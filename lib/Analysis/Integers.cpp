//===- Integers.cpp - Machine integers as mathematical ones ---------------===//

#include "Integers.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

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

constexpr unsigned maxDepth = 64;
constexpr size_t maxDisjuncts = 8;
/// Heavier dividends scatter their remainders, as in a hash. An exact model of
/// those gains nothing, and can keep isl busy for minutes within its budget.
constexpr double maxDividendWeight = 8;
/// Stands for the top of a 64-bit range, which bounded parameters never reach.
constexpr int64_t unlimited = int64_t{1} << 60;

void Integers::Form::inherit(const Form &operand) {
  for (const Need &need : operand.needs)
    if (!llvm::is_contained(needs, need))
      needs.push_back(need);
}

void Integers::define(Value index, const Polynomial &value) {
  forms[index] = {value};
}

void Integers::defineBetween(Value value, Value least, Value greatest) {
  auto toAffine = [&](Value bound) {
    return symbols.toAffine(symbols.getInvariant(bound))
        .value_or(isl::pw_aff());
  };
  isl::pw_aff low = toAffine(least);
  isl::pw_aff high = toAffine(greatest);
  define(value, symbols.addUnknown([&](const isl::pw_aff &unknown) {
    return unknown.ge_set(low).intersect(unknown.le_set(high));
  }));
}

//===----------------------------------------------------------------------===//
// Values
//===----------------------------------------------------------------------===//

Integers::Form Integers::getUnknown(unsigned width, bool isSigned) {
  // A wider type's range is too large to be any array's extent.
  auto describe = [&](const isl::pw_aff &value) {
    if (width > 16)
      return isSigned ? symbols.getUniverse()
                      : value.ge_set(symbols.getConstant(0));
    int64_t min = isSigned ? llvm::minIntN(width) : 0;
    return value.ge_set(symbols.getConstant(min))
        .intersect(value.lt_set(symbols.getConstant(min + (1 << width))));
  };
  return {symbols.addUnknown(describe), isSigned, !isSigned};
}

Integers::Form Integers::evaluate(Value value) {
  if (auto known = forms.find(value); known != forms.end())
    return known->second;
  unsigned width = getWidth(value.getType());
  if (width > 64 || depth > maxDepth)
    return getUnknown(width, true);

  llvm::SaveAndRestore nested(depth, depth + 1);
  Operation *op = value.getDefiningOp();
  std::optional<int64_t> literal = getConstantIntValue(value);
  std::optional<Form> form;
  if (literal)
    form = Form{*literal, true, *literal >= 0};
  else if (op)
    form = evaluateLinear(op);
  if (!form && invariance.contains(value))
    form = Form{symbols.getInvariant(value)};
  if (!form && op)
    form = evaluatePiecewise(op);
  if (!form || !form->value.isValid())
    form = getUnknown(width, true);
  return forms[value] = *form;
}

Integers::Form Integers::evaluateAs(Value value, bool isSigned) {
  Form form = evaluate(value);
  unsigned width = getWidth(value.getType());
  if (isSigned ? form.isSigned : form.isUnsigned)
    return form;
  if (symbols.dependsOnData(form.value))
    return getUnknown(width, isSigned);
  if (std::optional<int64_t> literal = form.value.getConstant();
      literal && width <= 32) {
    form.value = isSigned ? llvm::SignExtend64(*literal, width)
                          : *literal & ((int64_t{1} << width) - 1);
  } else if (width < 60) {
    int64_t min = isSigned ? llvm::minIntN(width) : 0;
    if (std::optional<Form> wrapped = wrap(form, width, isSigned))
      return *wrapped;
    form.needs.push_back({form.value, min, min + (int64_t{1} << width) - 1});
  } else if (!isSigned) {
    form.needs.push_back({form.value, 0, unlimited});
  }
  form.isSigned = isSigned;
  form.isUnsigned = !isSigned;
  return form;
}

/// The exact value of a narrow integer whose known range leaves its type's.
std::optional<Integers::Form> Integers::wrap(Form form, unsigned width,
                                             bool isSigned) {
  if (width > 16)
    return std::nullopt;
  std::optional<isl::pw_aff> x = symbols.toAffine(form.value);
  int64_t size = int64_t{1} << width;
  int64_t min = isSigned ? -size / 2 : 0;
  isl::set values = symbols.getValues(form.value - min, domain);
  isl::aff turns = floorDiv(dimension(values.space(), 0), size);
  std::optional<int64_t> fewest = minimumOf(turns, values);
  std::optional<int64_t> most = maximumOf(turns, values);
  if (!x || !fewest || !most || (fewest == 0 && most == 0))
    return std::nullopt;
  if (fewest == most) {
    form.value = form.value - Polynomial(*most) * size;
    form.needs.push_back({form.value, min, min + size - 1});
    form.isSigned = isSigned;
    form.isUnsigned = !isSigned;
    return form;
  }
  if (symbols.getWeight(form.value, size) > maxDividendWeight)
    return std::nullopt;
  isl::pw_aff period = symbols.getConstant(size);
  return derive(
      x->sub(x->sub(symbols.getConstant(min)).div(period).floor().mul(period)),
      form, isSigned);
}

std::optional<Integers::Form> Integers::evaluateLinear(Operation *op) {
  if (isa<arith::AddIOp, arith::SubIOp, arith::MulIOp, arith::ShLIOp>(op))
    return evaluateArithmetic(op);
  if (isa<arith::ExtSIOp, arith::ExtUIOp, arith::TruncIOp, arith::IndexCastOp,
          arith::IndexCastUIOp>(op))
    return evaluateCast(op);
  return std::nullopt;
}

std::optional<Integers::Form> Integers::evaluateArithmetic(Operation *op) {
  auto flags = cast<arith::ArithIntegerOverflowFlagsInterface>(op);
  bool isSigned = flags.hasNoSignedWrap();
  bool isUnsigned = !isSigned && flags.hasNoUnsignedWrap();
  auto evaluateOperand = [&](Value operand) {
    return isSigned || isUnsigned ? evaluateAs(operand, isSigned)
                                  : evaluate(operand);
  };
  Form left = evaluateOperand(op->getOperand(0));
  Form right = evaluateOperand(op->getOperand(1));
  Form result{0, isSigned, isUnsigned, left.needs};
  result.inherit(right);

  if (isa<arith::AddIOp>(op)) {
    result.value = left.value + right.value;
  } else if (isa<arith::SubIOp>(op)) {
    result.value = left.value - right.value;
  } else if (isa<arith::MulIOp>(op)) {
    if (symbols.varies(left.value) && symbols.varies(right.value))
      return std::nullopt;
    result.value = left.value * right.value;
  } else {
    std::optional<int64_t> shift = right.value.getConstant();
    if (!shift || *shift < 0 || *shift > 32)
      return std::nullopt;
    result.value = left.value * (int64_t{1} << *shift);
  }
  return result;
}

std::optional<Integers::Form> Integers::evaluateCast(Operation *op) {
  Value operand = op->getOperand(0);
  unsigned from = getWidth(operand.getType());
  unsigned to = getWidth(op->getResult(0).getType());
  if (from == to)
    return evaluate(operand);
  if (from == 1 || from > 64)
    return std::nullopt;
  if (from < to) {
    bool isSigned = isa<arith::ExtSIOp, arith::IndexCastOp>(op);
    // An unsigned parameter with its top bit set is better left opaque than
    // sent to the fallback.
    if (!isSigned && from <= 16 && invariance.contains(operand))
      return std::nullopt;
    Form form = evaluateAs(operand, isSigned);
    form.isSigned = true;
    form.isUnsigned = !isSigned;
    return form;
  }
  auto truncation = dyn_cast<arith::TruncIOp>(op);
  if (truncation && truncation.hasNoSignedWrap())
    return evaluateAs(operand, true);
  if (truncation && truncation.hasNoUnsignedWrap()) {
    Form form = evaluateAs(operand, false);
    form.isSigned = false;
    return form;
  }
  if (invariance.contains(operand))
    return std::nullopt;
  Form form = evaluate(operand);
  form.isSigned = form.isUnsigned = false;
  return form;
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

//===----------------------------------------------------------------------===//
// Conditions
//===----------------------------------------------------------------------===//

std::optional<Integers::Test> Integers::test(Value condition) {
  if (auto known = tests.find(condition); known != tests.end())
    return known->second;
  llvm::SaveAndRestore nested(depth, depth + 1);
  Operation *op = condition.getDefiningOp();
  std::optional<Test> result;
  bool isRelation = wantsRelation &&
                    isa_and_nonnull<arith::CmpIOp, arith::AndIOp, arith::OrIOp,
                                    arith::XOrIOp, arith::SelectOp>(op);
  if (invariance.contains(condition) && !isRelation) {
    // True is -1 as a signed integer.
    Form form = getConstantIntValue(condition)
                    ? evaluate(condition)
                    : Form{symbols.getInvariant(condition)};
    if (std::optional<isl::pw_aff> value = symbols.toAffine(form.value))
      result = Test{value->lt_set(symbols.getConstant(0))};
  } else if (isa_and_nonnull<LLVM::FreezeOp>(op) && depth <= maxDepth) {
    result = test(op->getOperand(0));
  } else if (op && depth <= maxDepth) {
    result = isa<arith::CmpIOp>(op) ? testComparison(op) : testConnective(op);
  }
  if (result) {
    result->holds = result->holds.coalesce();
    if (piecesOf(result->holds).size() > maxDisjuncts ||
        result->operands.size() > maxDepth)
      result.reset();
  }
  return tests[condition] = result;
}

std::optional<Integers::Test> Integers::testComparison(Operation *op) {
  using Predicate = arith::CmpIPredicate;
  Predicate predicate = cast<arith::CmpIOp>(op).getPredicate();
  bool isSigned = predicate < Predicate::ult;
  Form left = evaluateAs(op->getOperand(0), isSigned);
  Form right = evaluateAs(op->getOperand(1), isSigned);
  std::optional<isl::pw_aff> a = symbols.toAffine(left.value);
  std::optional<isl::pw_aff> b = symbols.toAffine(right.value);
  if (!a || !b)
    return std::nullopt;
  switch (predicate) {
  case Predicate::eq:
    return Test{a->eq_set(*b), {left, right}};
  case Predicate::ne:
    return Test{a->ne_set(*b), {left, right}};
  case Predicate::slt:
  case Predicate::ult:
    return Test{a->lt_set(*b), {left, right}};
  case Predicate::sle:
  case Predicate::ule:
    return Test{a->le_set(*b), {left, right}};
  case Predicate::sgt:
  case Predicate::ugt:
    return Test{a->gt_set(*b), {left, right}};
  case Predicate::sge:
  case Predicate::uge:
    return Test{a->ge_set(*b), {left, right}};
  }
  llvm_unreachable("unknown predicate");
}

std::optional<Integers::Test> Integers::testConnective(Operation *op) {
  if (!isa<arith::AndIOp, arith::OrIOp, arith::XOrIOp, arith::SelectOp>(op))
    return std::nullopt;
  Test result;
  SmallVector<isl::set> sets;
  for (Value operand : op->getOperands()) {
    std::optional<Test> part = test(operand);
    if (!part)
      return std::nullopt;
    sets.push_back(part->holds);
    result.operands.append(part->operands);
  }
  isl::set both = sets[0].intersect(sets[1]);
  if (isa<arith::AndIOp>(op))
    result.holds = both;
  else if (isa<arith::OrIOp>(op))
    result.holds = sets[0].unite(sets[1]);
  else if (isa<arith::XOrIOp>(op))
    result.holds = sets[0].unite(sets[1]).subtract(both);
  else
    result.holds = both.unite(sets[2].subtract(sets[0]));
  return result;
}

//===----------------------------------------------------------------------===//
// The guard
//===----------------------------------------------------------------------===//

RangeCheck Integers::getRangeCheck(const Need &need) {
  // Group the terms by their invariant factors, which leaves affine ones.
  std::map<Monomial, Polynomial> groups;
  for (const auto &[monomial, coefficient] : need.value.getTerms()) {
    Monomial fixed;
    Monomial varying;
    for (Symbol symbol : monomial)
      (symbols.varies(symbol) ? varying : fixed).push_back(symbol);
    groups[fixed] = groups[fixed] + Polynomial(varying, coefficient);
  }
  RangeCheck check{{}, need.min, need.max};
  for (const auto &[fixed, varying] : groups)
    check.terms.push_back(
        {Polynomial(fixed, 1),
         symbols.toParameters(symbols.getValues(varying, domain))});
  return check;
}

bool Integers::require(ArrayRef<Need> needs) {
  SmallVector<isl::set> forbidden;
  SmallVector<RangeCheck> ranges;
  for (const Need &need : needs) {
    if (!need.value.isValid())
      return false;
    std::optional<isl::pw_aff> value = symbols.toAffine(need.value);
    if (!value) {
      ranges.push_back(getRangeCheck(need));
      if (!llvm::all_of(ranges.back().terms, std::mem_fn(&Term::isBounded)))
        return false;
      continue;
    }
    isl::set outside = value->lt_set(symbols.getConstant(need.min));
    if (need.max != unlimited)
      outside = outside.unite(value->gt_set(symbols.getConstant(need.max)));
    outside = outside.intersect(domain);
    isl::set possible = symbols.getTypeRanges(outside);
    if (isEmpty(outside.intersect(possible)))
      continue;
    outside = symbols.toParameters(outside);
    if (symbols.toParameters(domain).is_subset(outside).is_true())
      return false;
    forbidden.push_back(outside.gist(possible));
  }
  guard.forbidden.append(forbidden);
  guard.ranges.append(ranges);
  return true;
}

Polynomial Integers::getSigned(Value value, const isl::set &where) {
  domain = where;
  Form form = evaluateAs(value, true);
  if (require(form.needs))
    return form.value;
  return getUnknown(getWidth(value.getType()), true).value;
}

Polynomial Integers::getOffset(ViewOp view, ValueRange subscripts,
                               const isl::set &where) {
  auto evaluate = [&](OpFoldResult number) {
    if (std::optional<int64_t> literal = getConstantIntValue(number))
      return Polynomial(*literal);
    return getSigned(cast<Value>(number), where);
  };
  Polynomial offset = evaluate(view.getOffset());
  for (auto [subscript, stride] :
       llvm::zip_equal(subscripts, view.getStrides()))
    offset = offset + evaluate(subscript) * evaluate(stride);
  return offset;
}

std::optional<isl::set> Integers::getCondition(Value condition,
                                               const isl::set &where) {
  domain = where;
  std::optional<Test> result = test(condition);
  if (!result || llvm::any_of(result->operands, [&](const Form &operand) {
        return symbols.dependsOnData(operand.value);
      }))
    return std::nullopt;
  return getConditionOnData(condition, where);
}

std::optional<isl::set> Integers::getConditionOnData(Value condition,
                                                     const isl::set &where) {
  domain = where;
  std::optional<Test> result = test(condition);
  if (!result)
    return std::nullopt;
  Form all;
  for (const Form &operand : result->operands)
    all.inherit(operand);
  if (!require(all.needs))
    return std::nullopt;
  return result->holds;
}

std::optional<isl::set> Integers::getRelation(Value condition,
                                              const isl::set &where) {
  llvm::SaveAndRestore relation(wantsRelation, true);
  llvm::SaveAndRestore fresh(tests, decltype(tests)());
  return getCondition(condition, where);
}

bool Integers::requireOrder(Value condition, const isl::set &where) {
  using enum arith::CmpIPredicate;
  auto test = condition.getDefiningOp<arith::CmpIOp>();
  if (!test || llvm::is_contained({eq, ne}, test.getPredicate()))
    return false;
  domain = where;
  bool isSigned = test.getPredicate() < ult;
  Form low = evaluateAs(test.getLhs(), isSigned);
  Form high = evaluateAs(test.getRhs(), isSigned);
  if (llvm::is_contained({sgt, sge, ugt, uge}, test.getPredicate()))
    std::swap(low, high);
  bool isStrict = llvm::is_contained({slt, sgt, ult, ugt}, test.getPredicate());
  high.inherit(low);
  high.needs.push_back({high.value - low.value, isStrict, unlimited});
  return !symbols.dependsOnData(low.value) &&
         !symbols.dependsOnData(high.value) && require(high.needs);
}
