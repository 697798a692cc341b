//===- Carrier.cpp - A directive in clang's syntax tree -------------------===//

#include "Carrier.h"

#include "Messages.h"

#include "Nu/Dialect/Directives.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Expr.h"

namespace clang::nu {

using llvm::failure;
using llvm::LogicalResult;
using llvm::success;
using mlir::nu::DirectiveInfo;
using mlir::nu::Fact;

/// The operands of `a, b, c`.
static SmallVector<Expr *> splitCommas(Expr *expression) {
  auto *comma = dyn_cast<BinaryOperator>(expression->IgnoreImplicit());
  if (!comma || !comma->isCommaOp())
    return {expression};
  SmallVector<Expr *> operands = splitCommas(comma->getLHS());
  operands.push_back(comma->getRHS());
  return operands;
}

std::optional<Carrier> Carrier::read(Stmt *statement) {
  auto *cases = dyn_cast_or_null<SwitchStmt>(statement);
  if (!cases || !isa_and_nonnull<DefaultStmt>(cases->getBody()))
    return std::nullopt;
  SmallVector<Expr *> operands = splitCommas(cases->getCond());
  auto *label = dyn_cast<StringLiteral>(operands.front()->IgnoreCasts());
  if (!label || !label->isOrdinary() ||
      !label->getString().starts_with(carrierPrefix))
    return std::nullopt;

  Carrier carrier{cases, cases->getSwitchLoc(),
                  label->getString().drop_front(carrierPrefix.size())};
  carrier.text.split(carrier.names, ' ');
  carrier.name = carrier.names.front();
  carrier.names.erase(carrier.names.begin());
  for (Expr *operand : ArrayRef(operands).drop_front().drop_back())
    if (auto *cast = dyn_cast<CStyleCastExpr>(operand->IgnoreImplicit()))
      carrier.values.push_back(cast->getSubExpr());
  return carrier;
}

Stmt *&Carrier::getBody() { return *statement->getBody()->child_begin(); }

void Carrier::defuse() {
  statement->setCond(splitCommas(statement->getCond()).back());
}

/// Where the user wrote `value`, without what the carrier put around it.
static SourceLocation getWrittenLoc(const Expr *value) {
  value = value->IgnoreImplicit();
  if (const auto *unary = dyn_cast<UnaryOperator>(value))
    return getWrittenLoc(unary->getSubExpr());
  return value->IgnoreParens()->getBeginLoc();
}

/// What `fact` can be about, or an empty string if `type` is that.
static StringRef findWantedType(Fact fact, QualType type,
                                const ASTContext &context) {
  auto isNumber = [&](QualType type) {
    return (type->isIntegralOrEnumerationType() ||
            type->isRealFloatingType()) &&
           llvm::is_contained({32u, 64u}, context.getTypeSize(type));
  };
  const auto *function =
      type.isNull() ? nullptr : type->getAs<FunctionProtoType>();
  if (fact == Fact::Pure)
    return function && !function->isVariadic() &&
                   isNumber(function->getReturnType()) &&
                   llvm::all_of(function->param_types(), isNumber)
               ? ""
               : "functions from 32-bit and 64-bit numbers to such a number";
  if (type.isNull() || type->isFunctionType())
    return "arrays";
  if (fact == Fact::NonNegative && type->isPointerType())
    type = type->getPointeeType();
  type = context.getBaseElementType(type);
  if (fact == Fact::Distinct && !type->isIntegerType())
    return "arrays of integers";
  if (fact == Fact::NonNegative && !type->isSignedIntegerType() &&
      !type->isRealFloatingType())
    return "arrays of signed integers or of floating-point numbers";
  return "";
}

/// What is wrong with `value` as an argument of `carrier`, if anything.
static std::optional<std::string> checkType(const Carrier &carrier,
                                            const Expr &value,
                                            const ASTContext &context) {
  if (value.HasSideEffects(context, /*IncludePossibleEffects=*/false))
    return llvm::formatv("an argument of '{0}' has a side effect",
                         carrier.name);
  QualType type = value.getType();
  if (carrier.name != "assume" &&
      (!type->isIntegerType() || context.getIntWidth(type) > 64))
    return llvm::formatv("'{0}' takes integers, not '{1}'", carrier.name,
                         type.getAsString());
  if (carrier.name != "assume" || carrier.names.empty())
    return std::nullopt;
  StringRef fact = carrier.names.front();
  StringRef wanted = findWantedType(*mlir::nu::findFact(fact),
                                    type->getPointeeType(), context);
  if (wanted.empty())
    return std::nullopt;
  return llvm::formatv("'{0}' takes {1}", fact, wanted);
}

LogicalResult Carrier::check(ASTContext &context) {
  DiagnosticsEngine &diagnostics = context.getDiagnostics();
  for (const Expr *value : values) {
    if (value->containsErrors())
      return failure();
    if (std::optional<std::string> fault = checkType(*this, *value, context))
      return emitError(diagnostics, getWrittenLoc(value), *fault);
  }
  const DirectiveInfo *info = mlir::nu::findDirective(name);
  if (!info)
    return success();

  bool hasValue =
      info->operands == DirectiveInfo::Operands::Value && !values.empty();
  for (const Expr *value : llvm::drop_begin(values, hasValue)) {
    Expr::EvalResult result;
    if (!value->EvaluateAsInt(result, context))
      return emitError(diagnostics, getWrittenLoc(value),
                       "this argument of '" + name + "' must be a constant");
    numbers.push_back(result.Val.getInt().tryExtValue().value_or(INT64_MAX));
  }
  values.truncate(hasValue);
  if (std::optional<std::string> fault = info->check(hasValue, numbers, names))
    return emitError(diagnostics, loc, *fault);
  return success();
}

std::string describeMisplaced(StringRef directive) {
  if (const auto *info = mlir::nu::findKernelDirective(directive))
    return info->target.empty()
               ? llvm::formatv(
                     "'{0}' must stand among the statements of a block",
                     directive)
                     .str()
               : llvm::formatv("'{0}' must stand before {1}", directive,
                               info->target)
                     .str();
  std::string text = "'" + directive.str() + "' must stand before a loop";
  if (directive == "distribute_if")
    return text + ", or before an 'if' among the statements of one";
  if (mlir::nu::changesLayout(directive))
    return text + ", or before the declaration of the arrays that it names";
  if (directive == "assume")
    return text + ", or a condition among the statements of a block";
  return directive == "inline" ? text + " or a statement with calls" : text;
}

} // namespace clang::nu
