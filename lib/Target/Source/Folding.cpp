//===- Folding.cpp - Ranges, and the simpler forms that they allow --------===//

#include "Expressions.h"

using namespace mlir;
using namespace mlir::nu;
using namespace mlir::nu::source;

static Interval getHull(ArrayRef<Wide> values) {
  return {*llvm::min_element(values), *llvm::max_element(values)};
}

static Interval getTruth(bool isCertain, bool isImpossible) {
  return {isCertain, !isImpossible};
}

static Wide divideDown(Wide a, Wide positive) {
  return a / positive - (a % positive < 0);
}

/// Of two integers.
static std::optional<Interval> findBinaryRange(Code op, Interval a,
                                               Interval b) {
  bool areApart = a.high < b.low || b.high < a.low;
  bool areEqual = a.low == b.high && a.high == b.low;
  bool isShift = b.low == b.high && b.low >= 0 && b.low < 64;
  switch (op) {
  case Code::Add:
    return Interval{a.low + b.low, a.high + b.high};
  case Code::Sub:
    return Interval{a.low - b.high, a.high - b.low};
  case Code::Mul:
    return getHull(
        {a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
  case Code::Min:
    return Interval{std::min(a.low, b.low), std::min(a.high, b.high)};
  case Code::Max:
    return Interval{std::max(a.low, b.low), std::max(a.high, b.high)};
  case Code::Eq:
    return getTruth(areEqual, areApart);
  case Code::Ne:
    return getTruth(areApart, areEqual);
  case Code::Lt:
    return getTruth(a.high < b.low, a.low >= b.high);
  case Code::Le:
    return getTruth(a.high <= b.low, a.low > b.high);
  case Code::Gt:
    return findBinaryRange(Code::Lt, b, a);
  case Code::Ge:
    return findBinaryRange(Code::Le, b, a);
  case Code::Within:
    return getTruth(Interval{-b.low, b.low}.contains(a), false);
  case Code::ProductFits:
    return getTruth(
        Interval::of(Scalar::I64).contains(*findBinaryRange(Code::Mul, a, b)),
        false);
  default:
    break;
  }
  if (op == Code::Div && b.low > 0)
    return getHull(
        {a.low / b.low, a.low / b.high, a.high / b.low, a.high / b.high});
  if (op == Code::FloorDiv && b.low > 0 && b.low == b.high)
    return Interval{divideDown(a.low, b.low), divideDown(a.high, b.low)};
  if (op == Code::Rem && b.low > 0)
    return Interval{a.low < 0 ? 1 - b.high : 0, b.high - 1};
  if (op == Code::ShiftRight && isShift)
    return Interval{a.low >> b.low, a.high >> b.low};
  if (op == Code::And && (a.low >= 0 || b.low >= 0))
    return Interval{0, b.low >= 0 ? b.high : a.high};
  return std::nullopt;
}

Interval source::findRange(Code op, Scalar type,
                           ArrayRef<const Expr *> operands) {
  Interval all = Interval::of(type);
  if (op == Code::ThreadId || op == Code::ThreadCount)
    return {0, INT32_MAX};
  if (operands.empty() || op < Code::Add ||
      (!isInteger(type) && type != Scalar::Bool) ||
      !(isInteger(operands.back()->type) || op == Code::Convert))
    return all;
  Interval a = operands[0]->range;
  switch (op) {
  case Code::Neg:
    return {-a.high, -a.low};
  case Code::Convert:
    return a;
  case Code::ZeroExtend:
    return {0, llvm::maxUIntN(8 * getBytes(operands[0]->type))};
  case Code::CountOnes:
  case Code::LeadingZeros:
  case Code::TrailingZeros:
    return {0, 8 * getBytes(type)};
  case Code::Select: {
    Interval first = operands[1]->range, second = operands[2]->range;
    const Expr *test = lookThrough(operands[0]);
    if (test->is(Code::Within) && (*test)[0] == operands[1])
      first = {std::max(first.low, -(*test)[1]->range.high),
               std::min(first.high, (*test)[1]->range.high)};
    return getHull({first.low, first.high, second.low, second.high});
  }
  default:
    if (operands.size() != 2 || op == Code::IfOrZero)
      return all;
    return findBinaryRange(op, a, operands[1]->range).value_or(all);
  }
}

const Expr *Expressions::foldArithmetic(Code op, const Expr *a, const Expr *b) {
  if (op >= Code::WrapAdd) {
    Code exact = op == Code::WrapAdd   ? Code::Add
                 : op == Code::WrapSub ? Code::Sub
                                       : Code::Mul;
    Interval range = findRange(exact, a->type, {a, b});
    if (range.low == range.high)
      return getConstant(a->type, range.low);
    return Interval::of(a->type).contains(range) ? get(exact, a, b) : nullptr;
  }
  if (op == Code::Mul && b->is(Code::Constant) && !a->is(Code::Constant))
    return get(op, b, a);
  if (op == Code::Mul && a->isConstant(-1) && a->type == Scalar::I32)
    return get(Code::Neg, a->type, b);
  if (op != Code::Mul && b->isConstant(0))
    return a;
  if (op != Code::Sub && a->isConstant(op == Code::Mul))
    return b;
  if (a->type == Scalar::I64 && (op != Code::Mul || a->is(Code::Constant))) {
    Linear sum(op == Code::Mul ? getIndex(0) : a);
    if (sum.add(b, op == Code::Mul   ? a->bits
                   : op == Code::Add ? 1
                                     : -1)
            .isSafe())
      return get(sum);
  }
  if (op == Code::Add && b->is(Code::Constant) && b->bits < 0 &&
      b->bits > Interval::of(b->type).low)
    return get(Code::Sub, a, getConstant(b->type, -b->bits));
  return nullptr;
}

/// The same test, for operands that have changed places.
static Code mirror(Code test) {
  return test == Code::Lt   ? Code::Gt
         : test == Code::Le ? Code::Ge
         : test == Code::Gt ? Code::Lt
         : test == Code::Ge ? Code::Le
                            : test;
}

/// Writes `n - i - 1 >= 0` as `n >= i + 1`.
const Expr *Expressions::foldComparison(Code op, const Expr *a, const Expr *b) {
  if (a == b)
    return getBool(op == Code::Eq || op == Code::Le || op == Code::Ge);
  // A mask reads best as a bound on the lane.
  auto isSignedLane = [](const Expr *expr) {
    return (expr->is(Code::Neg) ? (*expr)[0] : expr)->isLane();
  };
  if (isSignedLane(b) && !isSignedLane(a))
    return get(mirror(op), b, a);
  if (a->is(Code::Neg) && isSignedLane(a) && b->range.low > INT32_MIN)
    return get(mirror(op), (*a)[0], get(Code::Neg, b->type, b));
  // A truth that has been extended with its sign.
  if (a->is(Code::Neg) && (*a)[0]->is(Code::Convert) &&
      (*(*a)[0])[0]->type == Scalar::Bool && b->isConstant(0) && op == Code::Lt)
    return (*(*a)[0])[0];
  if (a->type != Scalar::I64 || !b->isConstant(0))
    return nullptr;
  Linear left(a), right(b);
  if (!left.isSafe())
    return nullptr;
  right.constant = -std::exchange(left.constant, 0);
  for (auto [term, factor] : Linear(left).terms) {
    if (factor < 0) {
      left.add(term, -factor);
      right.add(term, -factor);
    }
  }
  if (left.terms.empty())
    left.constant = -std::exchange(right.constant, 0);
  return unique({op, Scalar::Bool, {get(left), get(right)}});
}

const Expr *Expressions::foldUnsigned(Code op, const Expr *a, const Expr *b) {
  // The guard tests `-limit <= x && x <= limit` as `x + limit <= 2 * limit`.
  if (op == Code::UnsignedLe && a->type == Scalar::I64 &&
      b->is(Code::Constant) && b->bits > INT32_MAX && b->bits % 2 == 0) {
    const Expr *limit = getIndex(b->bits / 2), *sum = lookThrough(a);
    return get(Code::Within,
               sum->is(Code::WrapAdd) && (*sum)[1] == limit
                   ? (*sum)[0]
                   : get(Code::WrapSub, a, limit),
               limit);
  }
  if (a->range.low < 0 || b->range.low < 0)
    return nullptr;
  return get(op == Code::UnsignedLt    ? Code::Lt
             : op == Code::UnsignedLe  ? Code::Le
             : op == Code::UnsignedDiv ? Code::Div
             : op == Code::UnsignedRem ? Code::Rem
                                       : Code::ShiftRight,
             a, b);
}

const Expr *Expressions::foldLogic(Code op, const Expr *a, const Expr *b) {
  if (a->is(Code::Constant))
    std::swap(a, b);
  if (b->is(op) && op != Code::Xor)
    return get(op, get(op, a, (*b)[0]), (*b)[1]);
  if (a == b)
    return op == Code::Xor ? getBool(false) : a;
  if (!b->is(Code::Constant))
    return nullptr;
  if (op == Code::Xor)
    return b->bits ? negate(a) : a;
  return (op == Code::And) == (b->bits != 0) ? a : b;
}

const Expr *Expressions::foldNot(const Expr *condition) {
  constexpr std::pair<Code, Code> opposites[] = {
      {Code::Eq, Code::Ne}, {Code::Lt, Code::Ge}, {Code::Le, Code::Gt}};
  if (condition->is(Code::Constant))
    return getBool(!condition->bits);
  if (condition->is(Code::Not))
    return (*condition)[0];
  for (auto [one, other] : opposites)
    if ((condition->is(one) || condition->is(other)) &&
        (one == Code::Eq || isInteger((*condition)[0]->type)))
      return get(condition->is(one) ? other : one, Scalar::Bool,
                 condition->operands);
  return nullptr;
}

const Expr *Expressions::foldSelect(const Expr *condition, const Expr *a,
                                    const Expr *b) {
  if (condition->is(Code::Constant) || a == b)
    return condition->isConstant(0) ? b : a;
  if (a->type != Scalar::Bool)
    return nullptr;
  if (a->isConstant(1))
    return get(Code::Or, condition, b);
  return get(Code::Or, get(Code::And, condition, a),
             get(Code::And, negate(condition), b));
}

const Expr *Expressions::foldConversion(Code op, Scalar type, const Expr *a) {
  if (a->type == type)
    return a;
  if (a->is(Code::Constant) &&
      (op == Code::Bitcast || op == Code::Truncate || type == Scalar::Address))
    return getConstant(type, a->bits);
  if (op == Code::ZeroExtend && a->is(Code::Constant))
    return getConstant(type, a->bits & llvm::maxUIntN(8 * getBytes(a->type)));
  if (op == Code::Truncate ? Interval::of(type).contains(a->range)
                           : op == Code::ZeroExtend && a->range.low >= 0)
    return convert(a, type);
  if (op == Code::Convert && a->is(Code::Convert) && isInteger(type) &&
      isInteger(a->type) && isInteger((*a)[0]->type))
    return convert((*a)[0], type);
  if (op == Code::Convert && a->is(Code::ZeroExtend) && isInteger(type) &&
      type > (*a)[0]->type)
    return get(Code::ZeroExtend, type, (*a)[0]);
  return nullptr;
}

const Expr *Expressions::fold(Code op, Scalar type,
                              ArrayRef<const Expr *> operands) {
  if (op >= Code::Convert && op <= Code::Bitcast)
    return foldConversion(op, type, operands[0]);
  if (op == Code::Not)
    return foldNot(operands[0]);
  if (op == Code::Select)
    return foldSelect(operands[0], operands[1], operands[2]);
  if (operands.size() != 2 || op == Code::Prefetch)
    return nullptr;
  const Expr *a = operands[0], *b = operands[1];
  if (op == Code::IfOrZero)
    return a->isConstant(1) ? b : nullptr;
  if (a->type == Scalar::Bool) {
    if (op == Code::Eq || op == Code::Ne)
      return get(Code::Xor, get(Code::Xor, a, b), getBool(op == Code::Eq));
    return foldLogic(op, a, b);
  }
  if (!isInteger(a->type))
    return nullptr;

  if (llvm::is_contained({Code::Add, Code::Sub, Code::Mul, Code::WrapAdd,
                          Code::WrapSub, Code::WrapMul},
                         op))
    return foldArithmetic(op, a, b);
  if (llvm::is_contained({Code::UnsignedLt, Code::UnsignedLe, Code::UnsignedDiv,
                          Code::UnsignedRem, Code::UnsignedShiftRight},
                         op))
    return foldUnsigned(op, a, b);
  if (op >= Code::Eq && op <= Code::Ge)
    return foldComparison(op, a, b);
  if (op == Code::Min || op == Code::Max) {
    if (a == b || a->range.high <= b->range.low)
      return op == Code::Min ? a : b;
    if (b->range.high <= a->range.low)
      return op == Code::Min ? b : a;
  }
  if (op == Code::FloorDiv && a->range.low >= 0 && b->range.low > 0)
    return get(Code::Div, a, b);
  if (op == Code::FloorDiv && b->is(Code::Constant) && b->bits > 0 &&
      llvm::isPowerOf2_64(b->bits))
    return get(Code::ShiftRight, a, getConstant(type, llvm::Log2_64(b->bits)));
  return nullptr;
}
