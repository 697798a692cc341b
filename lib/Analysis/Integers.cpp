//===- Integers.cpp - Machine integers as mathematical ones ---------------===//

#include "Integers.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::nu;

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
