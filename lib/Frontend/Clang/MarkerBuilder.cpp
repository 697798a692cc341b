//===- MarkerBuilder.cpp - Calls of markers, as syntax trees --------------===//

#include "MarkerBuilder.h"

#include "Messages.h"

#include "Nu/Dialect/Markers.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"

namespace clang::nu {

MutableArrayRef<Stmt *> getStatements(Stmt *&body) {
  if (auto *block = dyn_cast<CompoundStmt>(body))
    return {block->body_begin(), block->body_end()};
  return body;
}

FunctionDecl *MarkerBuilder::getFunction(StringRef marker) {
  FunctionDecl *&function = functions[marker];
  if (function)
    return function;
  DeclContext *scope = context.getTranslationUnitDecl();
  FunctionProtoType::ExtProtoInfo prototype;
  prototype.Variadic = true;
  if (context.getLangOpts().CPlusPlus) {
    scope = LinkageSpecDecl::Create(context, scope, {}, {},
                                    LinkageSpecLanguageIDs::C, false);
    prototype.ExceptionSpec.Type = EST_DynamicNone;
  }
  function = FunctionDecl::Create(
      context, scope, {}, {}, &context.Idents.get(marker),
      context.getFunctionType(context.VoidTy, {}, prototype), nullptr,
      SC_Extern);
  function->setImplicit();
  return function;
}

Stmt *MarkerBuilder::buildCall(StringRef marker, ArrayRef<Expr *> arguments,
                               SourceLocation loc) {
  FunctionDecl *function = getFunction(marker);
  Expr *callee = ImplicitCastExpr::Create(
      context, context.getPointerType(function->getType()),
      CK_FunctionToPointerDecay,
      DeclRefExpr::Create(context, {}, {}, function, false, loc,
                          function->getType(), VK_LValue),
      nullptr, VK_PRValue, {});
  Stmt *call = ExprWithCleanups::Create(
      context,
      CallExpr::Create(context, callee, arguments, context.VoidTy, VK_PRValue,
                       loc, {}),
      /*CleanupsHaveSideEffects=*/false, {});
  // As `if !consteval`, so that a `constexpr` function stays one.
  call = IfStmt::Create(context, loc, IfStatementKind::ConstevalNegated,
                        nullptr, nullptr, nullptr, loc, loc, call);
  markers.insert(call);
  return call;
}

Expr *MarkerBuilder::buildNumber(int64_t number, SourceLocation loc) {
  return IntegerLiteral::Create(context, llvm::APInt(64, number),
                                context.LongLongTy, loc);
}

Expr *MarkerBuilder::buildString(StringRef text, SourceLocation loc) {
  QualType type =
      context.getStringLiteralArrayType(context.CharTy, text.size());
  return ImplicitCastExpr::Create(
      context, context.getArrayDecayedType(type), CK_ArrayToPointerDecay,
      StringLiteral::Create(context, text, StringLiteralKind::Ordinary,
                            /*Pascal=*/false, type, loc),
      nullptr, VK_PRValue, {});
}

Expr *MarkerBuilder::buildAddress(Expr *variable) {
  return UnaryOperator::Create(context, variable, UO_AddrOf,
                               context.getPointerType(variable->getType()),
                               VK_PRValue, OK_Ordinary, variable->getExprLoc(),
                               /*CanOverflow=*/false, {});
}

Expr *MarkerBuilder::buildValue(Expr *expression, QualType type) {
  QualType own = expression->getType().getUnqualifiedType();
  auto convert = [&](QualType to, CastKind kind) {
    return ImplicitCastExpr::Create(context, to, kind, expression, nullptr,
                                    VK_PRValue, {});
  };
  if (expression->isGLValue())
    expression = convert(own, CK_LValueToRValue);
  if (context.hasSameUnqualifiedType(own, type))
    return expression;
  if (!type->isRealFloatingType())
    return convert(type, CK_IntegralCast);
  return convert(type, own->isRealFloatingType() ? CK_FloatingCast
                                                 : CK_IntegralToFloating);
}

SmallVector<Expr *> splitConjunction(Expr *condition) {
  Expr *inner = condition->IgnoreParenImpCasts();
  auto *negation = dyn_cast<UnaryOperator>(inner);
  if (negation && negation->getOpcode() == UO_LNot)
    if (auto *second = dyn_cast<UnaryOperator>(negation->getSubExpr());
        second && second->getOpcode() == UO_LNot)
      inner = second->getSubExpr()->IgnoreParenImpCasts();
  auto *both = dyn_cast<BinaryOperator>(inner);
  if (!both || both->getOpcode() != BO_LAnd ||
      !both->getLHS()->isKnownToHaveBooleanValue() ||
      !both->getRHS()->isKnownToHaveBooleanValue())
    return {condition};
  SmallVector<Expr *> parts = splitConjunction(both->getLHS());
  parts.append(splitConjunction(both->getRHS()));
  return parts;
}

void MarkerBuilder::buildDirective(StringRef marker, const Carrier &carrier,
                                   SmallVectorImpl<Stmt *> &calls) {
  SmallVector<Expr *> arguments{buildString(carrier.text, carrier.loc)};
  if (carrier.text == "assume") {
    for (Expr *part : splitConjunction(carrier.values.front()))
      calls.push_back(buildCall(marker, {arguments[0], part}, carrier.loc));
    return;
  }
  llvm::append_range(arguments, carrier.values);
  for (int64_t number : carrier.numbers)
    arguments.push_back(buildNumber(number, carrier.loc));
  calls.push_back(buildCall(marker, arguments, carrier.loc));
}

Stmt *MarkerBuilder::buildEnd(SourceLocation loc) {
  return buildCall(llvm::nu::markers::end, {}, loc);
}

Stmt *MarkerBuilder::buildBlock(ArrayRef<Stmt *> statements,
                                const Stmt &original) {
  const auto *block = dyn_cast<CompoundStmt>(&original);
  return CompoundStmt::Create(context, statements,
                              block ? block->getStoredFPFeaturesOrDefault()
                                    : FPOptionsOverride(),
                              original.getBeginLoc(), original.getEndLoc());
}

/// Whether `statement` is empty, or a declaration that computes nothing.
static bool doesNothing(const Stmt *statement) {
  if (const auto *declarations = dyn_cast<DeclStmt>(statement))
    return llvm::none_of(declarations->decls(), [](const Decl *declaration) {
      const auto *variable = dyn_cast<VarDecl>(declaration);
      return variable && variable->hasInit();
    });
  return isa<NullStmt>(statement);
}

void MarkerBuilder::insertCut(Stmt *&block, int64_t number,
                              const Carrier &carrier, StringRef what) {
  SmallVector<Stmt *> statements;
  int64_t count = 0;
  for (Stmt *statement : getStatements(block)) {
    if (!isMarker(statement) && !doesNothing(statement) && count++ == number)
      statements.push_back(buildCall(llvm::nu::markers::cut,
                                     buildNumber(number, carrier.loc),
                                     carrier.loc));
    statements.push_back(statement);
  }
  if (count > number)
    block = buildBlock(statements, *block);
  else
    (void)emitError(context.getDiagnostics(), carrier.loc,
                    llvm::formatv("'{0}' cuts after statement {1}, but {2} has "
                                  "only {3} statement{4}",
                                  carrier.name, number, what, count,
                                  count == 1 ? "" : "s"));
}

void MarkerBuilder::separateStatements(Stmt &parent) {
  for (Stmt *&child : parent.children()) {
    if (!child || isa<Expr, DeclStmt>(child))
      continue;
    separateStatements(*child);
    if (!isa<CompoundStmt>(child))
      continue;
    SmallVector<Stmt *> statements;
    for (Stmt *statement : getStatements(child)) {
      SourceLocation loc = statement->getBeginLoc();
      if (!statements.empty() && !isMarker(statements.back()) &&
          !isMarker(statement))
        statements.push_back(
            buildCall(llvm::nu::markers::cut, buildNumber(0, loc), loc));
      statements.push_back(statement);
    }
    child = buildBlock(statements, *child);
  }
}

} // namespace clang::nu
