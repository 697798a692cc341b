//===- AtomicUpdate.cpp - The statements that `atomic` takes --------------===//

#include "AtomicUpdate.h"

#include "Carrier.h"
#include "Messages.h"

#include "clang/AST/ASTContext.h"
#include "llvm/ADT/StringSwitch.h"

namespace clang::nu {

namespace {
using Match = std::optional<AtomicUpdate>;

class UpdateMatcher {
public:
  explicit UpdateMatcher(const ASTContext &context) : context(context) {}

  Match match(Stmt &statement) const;

private:
  bool areSame(const Expr *first, const Expr *second) const;
  Match matchValue(Expr *cell, Expr *value) const;
  Match matchPair(StringRef operation, Expr *cell, Expr *first,
                  Expr *second) const;
  Match matchChoice(Expr *cell, Expr *condition, Expr *ifTrue,
                    Expr *ifFalse) const;

  const ASTContext &context;
};
} // namespace

static StringRef getOperation(BinaryOperatorKind kind) {
  switch (kind) {
  case BO_Add:
    return "add";
  case BO_Sub:
    return "sub";
  case BO_And:
    return "and";
  case BO_Or:
    return "or";
  case BO_Xor:
    return "xor";
  default:
    return "";
  }
}

/// Whether both are written alike, and so may be evaluated once.
bool UpdateMatcher::areSame(const Expr *first, const Expr *second) const {
  llvm::FoldingSetNodeID left, right;
  first->IgnoreParenImpCasts()->Profile(left, context, /*Canonical=*/true);
  second->IgnoreParenImpCasts()->Profile(right, context, /*Canonical=*/true);
  return left == right &&
         !first->HasSideEffects(context, /*IncludePossibleEffects=*/false);
}

Match UpdateMatcher::matchPair(StringRef operation, Expr *cell, Expr *first,
                               Expr *second) const {
  if (operation != "sub" && !areSame(cell, first))
    std::swap(first, second);
  if (operation.empty() || !areSame(cell, first))
    return std::nullopt;
  return AtomicUpdate{operation.str(), cell, second->IgnoreParenImpCasts()};
}

/// `a < b ? a : b` and its relatives.
Match UpdateMatcher::matchChoice(Expr *cell, Expr *condition, Expr *ifTrue,
                                 Expr *ifFalse) const {
  auto *test = dyn_cast<BinaryOperator>(condition->IgnoreParenImpCasts());
  if (!test || !test->isRelationalOp())
    return std::nullopt;
  Expr *smaller = test->getLHS(), *larger = test->getRHS();
  if (test->getOpcode() == BO_GT || test->getOpcode() == BO_GE)
    std::swap(smaller, larger);
  if (areSame(ifTrue, smaller) && areSame(ifFalse, larger))
    return matchPair("min", cell, smaller, larger);
  if (areSame(ifTrue, larger) && areSame(ifFalse, smaller))
    return matchPair("max", cell, smaller, larger);
  return std::nullopt;
}

Match UpdateMatcher::matchValue(Expr *cell, Expr *value) const {
  value = value->IgnoreParenImpCasts();
  if (auto *binary = dyn_cast<BinaryOperator>(value))
    return matchPair(getOperation(binary->getOpcode()), cell, binary->getLHS(),
                     binary->getRHS());
  if (auto *choice = dyn_cast<ConditionalOperator>(value))
    return matchChoice(cell, choice->getCond(), choice->getTrueExpr(),
                       choice->getFalseExpr());
  auto *call = dyn_cast<CallExpr>(value);
  if (!call || !call->getDirectCallee() || call->getNumArgs() != 2)
    return std::nullopt;
  std::string callee = call->getDirectCallee()->getNameAsString();
  return matchPair(llvm::StringSwitch<StringRef>(callee)
                       .Cases({"min", "fmin", "fminf"}, "min")
                       .Cases({"max", "fmax", "fmaxf"}, "max")
                       .Default(""),
                   cell, call->getArg(0), call->getArg(1));
}

static Expr *getExpression(Stmt &statement) {
  auto *expression = dyn_cast<Expr>(statement.IgnoreContainers());
  return expression ? expression->IgnoreParenImpCasts() : nullptr;
}

Match UpdateMatcher::match(Stmt &statement) const {
  if (auto *branch = dyn_cast<IfStmt>(statement.IgnoreContainers())) {
    auto *store =
        dyn_cast_or_null<BinaryOperator>(getExpression(*branch->getThen()));
    if (!store || store->getOpcode() != BO_Assign || branch->getElse() ||
        branch->getInit() || !branch->getCond())
      return std::nullopt;
    return matchChoice(store->getLHS(), branch->getCond(), store->getRHS(),
                       store->getLHS());
  }
  Expr *expression = getExpression(statement);
  if (auto *step = dyn_cast_or_null<UnaryOperator>(expression);
      step && step->isIncrementDecrementOp())
    return AtomicUpdate{step->isIncrementOp() ? "add" : "sub",
                        step->getSubExpr(), nullptr};
  auto *store = dyn_cast_or_null<BinaryOperator>(expression);
  if (!store || !store->isAssignmentOp())
    return std::nullopt;
  if (!store->isCompoundAssignmentOp())
    return matchValue(store->getLHS(), store->getRHS());
  StringRef operation = getOperation(
      BinaryOperator::getOpForCompoundAssignment(store->getOpcode()));
  if (operation.empty())
    return std::nullopt;
  return AtomicUpdate{operation.str(), store->getLHS(), store->getRHS()};
}

/// Whether the integer `type` holds every value of `operand`.
static bool holds(QualType type, const Expr &operand,
                  const ASTContext &context) {
  unsigned width = context.getIntWidth(type);
  bool isUnsigned = type->isUnsignedIntegerOrEnumerationType();
  auto fits = [&](const llvm::APSInt &value) {
    llvm::APSInt converted = value.extOrTrunc(width);
    converted.setIsUnsigned(isUnsigned);
    return llvm::APSInt::isSameValue(value, converted);
  };
  if (Expr::EvalResult constant; operand.EvaluateAsInt(constant, context))
    return fits(constant.Val.getInt());
  unsigned own = context.getIntWidth(operand.getType());
  bool isOwnUnsigned = operand.getType()->isUnsignedIntegerOrEnumerationType();
  return fits(llvm::APSInt::getMinValue(own, isOwnUnsigned)) &&
         fits(llvm::APSInt::getMaxValue(own, isOwnUnsigned));
}

static bool isExtremum(const AtomicUpdate &update) {
  return update.operation == "min" || update.operation == "max";
}

/// Why the types of `update` do not suit, or an empty string.
static std::string checkTypes(const AtomicUpdate &update,
                              const ASTContext &context) {
  QualType type = update.cell->getType().getUnqualifiedType();
  uint64_t bits = context.getTypeSize(type);
  bool isReal = type->isRealFloatingType();
  if (!update.cell->isOrdinaryOrBitFieldObject() ||
      update.cell->refersToBitField())
    return "'atomic' cannot update a bit-field or a lane of a vector";
  if (bits > 64 ||
      (isReal ? bits < 32
              : !type->isIntegerType() || context.getIntWidth(type) != bits))
    return "'atomic' updates integers, 'float' and 'double', not '" +
           type.getAsString() + "'";
  if (!update.operand)
    return "";
  QualType other = update.operand->getType();
  bool fits = other->isIntegralOrEnumerationType()
                  ? isReal || !isExtremum(update) ||
                        holds(type, *update.operand, context)
                  : isReal && other->isRealFloatingType();
  if (fits)
    return "";
  return llvm::formatv("'atomic' computes in '{0}', which may not hold this "
                       "'{1}'; cast the operand",
                       type.getAsString(),
                       other.getUnqualifiedType().getAsString());
}

std::optional<AtomicUpdate>
readAtomicUpdate(Stmt &statement, SourceLocation loc, ASTContext &context) {
  if (auto *expression = dyn_cast<Expr>(&statement);
      expression && expression->containsErrors())
    return std::nullopt;
  Match update = UpdateMatcher(context).match(statement);
  std::string fault =
      update ? checkTypes(*update, context) : describeMisplaced("atomic");
  if (!update || !fault.empty()) {
    (void)emitError(context.getDiagnostics(), loc, fault);
    return std::nullopt;
  }
  QualType type = update->cell->getType();
  if (type->isRealFloatingType())
    update->operation.insert(0, "f");
  else if (isExtremum(*update) && type->isUnsignedIntegerOrEnumerationType())
    update->operation.insert(0, "u");
  return update;
}

} // namespace clang::nu
