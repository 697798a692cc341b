//===- Expressions.cpp - Unique expressions, and linear forms -------------===//

#include "Expressions.h"

using namespace mlir;
using namespace mlir::nu::source;

/// As in `i * n + j + lane`.
static auto getRank(const Expr *term) {
  return std::tuple(term->isLane() ||
                        (term->is(Code::Convert) && (*term)[0]->isLane()),
                    !term->is(Code::Mul), term->number);
}

Linear &Linear::add(const Expr *expr, Wide factor) {
  constexpr Wide maxFactor = Wide{1} << 56;
  if (expr->is(Code::Constant)) {
    constant += factor * expr->bits;
    return *this;
  }
  if (expr->is(Code::Add) || expr->is(Code::Sub))
    return add((*expr)[0], factor)
        .add((*expr)[1], expr->is(Code::Add) ? factor : -factor);
  if (expr->is(Code::Neg))
    return add((*expr)[0], -factor);
  if (expr->is(Code::Mul) && (*expr)[0]->is(Code::Constant))
    if (Wide product = factor * (*expr)[0]->bits;
        -maxFactor < product && product < maxFactor)
      return add((*expr)[1], product);

  auto *term = llvm::partition_point(terms, [&](const auto &other) {
    return getRank(other.first) < getRank(expr);
  });
  if (term == terms.end() || term->first != expr)
    term = terms.insert(term, {expr, 0});
  if ((term->second += factor) == 0)
    terms.erase(term);
  return *this;
}

static Wide getMagnitude(Wide number) { return number < 0 ? -number : number; }

bool Linear::isSafe() const {
  Wide total = getMagnitude(constant);
  for (auto [term, factor] : terms)
    if (total <= INT64_MAX)
      total +=
          getMagnitude(factor) * std::max(-term->range.low, term->range.high);
  return total <= INT64_MAX;
}

bool Linear::divide(int64_t divisor) {
  if (constant % divisor != 0 || llvm::any_of(terms, [&](const auto &term) {
        return term.second % divisor != 0;
      }))
    return false;
  constant /= divisor;
  for (Wide &factor : llvm::make_second_range(terms))
    factor /= divisor;
  return true;
}

const Expr *Expressions::unique(Expr expr) {
  Key key(expr.op, expr.type, expr.bits,
          expr.variable ? static_cast<void *>(expr.variable) : expr.function,
          expr.operands);
  if (auto found = known.find(key); found != known.end())
    return &found->second;
  Interval limits = Interval::of(expr.type);
  Interval range = expr.is(Code::Variable) ? expr.variable->range
                   : expr.is(Code::Constant)
                       ? Interval{expr.bits, expr.bits}
                       : findRange(expr.op, expr.type, expr.operands);
  expr.range = {std::clamp(range.low, limits.low, limits.high),
                std::clamp(range.high, limits.low, limits.high)};
  expr.number = known.size();
  for (const Expr *operand : expr.operands)
    expr.size += operand->size;
  return &known.emplace(std::move(key), std::move(expr)).first->second;
}

const Expr *Expressions::getConstant(Scalar type, Wide bits) {
  auto low = static_cast<uint64_t>(bits);
  return unique({.op = Code::Constant,
                 .type = type,
                 .bits = type == Scalar::Bool
                             ? static_cast<int64_t>(low & 1)
                             : llvm::SignExtend64(low, 8 * getBytes(type))});
}

const Expr *Expressions::getVariable(Variable *variable) {
  return unique({.op = Code::Variable,
                 .type = variable->kind == Variable::Plain ? variable->type
                                                           : Scalar::Address,
                 .variable = variable});
}

const Expr *Expressions::getElement(Variable *array, const Expr *index) {
  return unique({Code::Element, array->type, {index}, 0, array});
}

const Expr *Expressions::getAddress(Variable *array, const Expr *index) {
  return unique({Code::AddressOf, Scalar::Address, {index}, 0, array});
}

const Expr *Expressions::getAddress(Function *function) {
  return unique({.op = Code::FunctionAddress,
                 .type = Scalar::Address,
                 .function = function});
}

const Expr *Expressions::getCall(Function *function,
                                 ArrayRef<const Expr *> arguments,
                                 bool isPure) {
  return unique({Code::Call, function->result,
                 SmallVector<const Expr *, 2>(arguments), isPure, nullptr,
                 function});
}

const Expr *Expressions::getLane(int64_t count, Scalar type) {
  Variable *&lane = lanes[{count, type}];
  if (!lane)
    lane = addVariable({.name = "lane",
                        .type = type,
                        .range = {0, count - 1},
                        .isDeclared = true,
                        .isLane = true});
  return getVariable(lane);
}

const Expr *Expressions::get(Code op, Scalar type,
                             ArrayRef<const Expr *> operands) {
  const Expr *expr = fold(op, type, operands);
  if (!expr)
    expr = unique({op, type, SmallVector<const Expr *, 2>(operands)});
  bool isKnown = expr->range.low == expr->range.high &&
                 (isInteger(type) || type == Scalar::Bool);
  return isKnown ? getConstant(type, expr->range.low) : expr;
}

const Expr *Expressions::get(Code op, const Expr *a, const Expr *b) {
  bool isTest = op >= Code::Eq && op <= Code::ProductFits;
  return get(op, isTest ? Scalar::Bool : a->type, {a, b});
}

const Expr *Expressions::get(const Linear &sum) {
  const Expr *result = nullptr;
  auto append = [&](const Expr *term, Wide factor) {
    Wide size = result ? getMagnitude(factor) : factor;
    if (!term)
      term = getIndex(size);
    else if (size == -1)
      term = unique({Code::Neg, Scalar::I64, {term}});
    else if (size != 1)
      term = unique({Code::Mul, Scalar::I64, {getIndex(size), term}});
    result = result ? unique({factor > 0 ? Code::Add : Code::Sub,
                              Scalar::I64,
                              {result, term}})
                    : term;
  };
  for (auto [term, factor] : sum.terms)
    if (factor > 0)
      append(term, factor);
  bool leadsWithConstant = !result && sum.constant > 0;
  if (leadsWithConstant)
    append(nullptr, sum.constant);
  for (auto [term, factor] : sum.terms)
    if (factor < 0)
      append(term, factor);
  if (!result || (sum.constant != 0 && !leadsWithConstant))
    append(nullptr, sum.constant);
  return result;
}

Linear Expressions::expand(const Expr *expr) {
  Linear sum(expr), expanded(getIndex(sum.constant));
  for (auto [term, factor] : sum.terms) {
    if (!term->is(Code::Mul) || (*term)[0]->is(Code::Constant)) {
      expanded.add(term, factor);
      continue;
    }
    Linear left((*term)[0]);
    if (!left.isSafe() || getMagnitude(factor) > INT32_MAX) {
      expanded.add(term, factor);
      continue;
    }
    expanded.add((*term)[1], factor * left.constant);
    for (auto [part, scale] : left.terms)
      expanded.add(unique({Code::Mul, Scalar::I64, {part, (*term)[1]}}),
                   factor * scale);
  }
  return expanded;
}

Linear Expressions::subtract(const Expr *a, const Expr *b) {
  Linear difference = expand(a), subtracted = expand(b);
  difference.constant -= subtracted.constant;
  for (auto [term, factor] : subtracted.terms)
    difference.add(term, -factor);
  return difference;
}

const Expr *
Expressions::rewrite(const Expr *expr,
                     function_ref<const Expr *(const Expr *)> change) {
  SmallVector<const Expr *, 2> operands;
  for (const Expr *operand : expr->operands)
    operands.push_back(rewrite(operand, change));
  if (operands != expr->operands)
    expr = expr->variable || expr->function
               ? unique({expr->op, expr->type, operands, expr->bits,
                         expr->variable, expr->function})
               : get(expr->op, expr->type, operands);
  return change(expr);
}

const Expr *Expressions::inLane(const Expr *expr, const Expr *index) {
  const Expr *narrow = convert(index, Scalar::I32);
  return rewrite(
      expr, [&](const Expr *part) { return part->isLane() ? narrow : part; });
}

void nu::source::rewriteExprs(Statements &list, Expressions &exprs,
                              function_ref<const Expr *(const Expr *)> change) {
  walkLists(list, [&](Statements &inner) {
    for (Statement &statement : inner)
      for (const Expr **expr : statement.getExprs())
        if (*expr)
          *expr = exprs.rewrite(*expr, change);
  });
}
