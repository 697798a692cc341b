//===- IntegerConditions.cpp - Conditions as sets of iterations -----------===//

#include "Integers.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::nu;

constexpr size_t maxDisjuncts = 8;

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
