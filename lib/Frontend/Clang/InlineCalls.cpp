//===- InlineCalls.cpp - `#pragma nu inline` before calls -----------------===//

#include "InlineCalls.h"

#include "Carrier.h"
#include "Messages.h"

#include "Nu/Dialect/Markers.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/Basic/Builtins.h"

namespace clang::nu {

namespace markers = llvm::nu::markers;

/// The callees that `attribute` names, if it stands for `inline`.
static std::optional<StringRef> getCallees(const Attr *attribute) {
  const auto *annotation = dyn_cast<AnnotateAttr>(attribute);
  StringRef text = annotation ? annotation->getAnnotation() : "";
  if (!text.consume_front(inlineAnnotation))
    return std::nullopt;
  return text.ltrim();
}

static bool isInlineAnnotation(const Attr *attribute) {
  return getCallees(attribute).has_value();
}

static bool namesCallees(const Attr *attribute) {
  return !getCallees(attribute).value_or("").empty();
}

template <typename Attributes>
static const Attr *findAnnotation(const Attributes &attributes) {
  auto found = llvm::find_if(attributes, isInlineAnnotation);
  return found == attributes.end() ? nullptr : *found;
}

static const Attr *takeAnnotation(Decl &declaration) {
  const Attr *annotation = findAnnotation(declaration.attrs());
  if (annotation)
    llvm::erase_if(declaration.getAttrs(), isInlineAnnotation);
  return annotation;
}

static void collectCalls(const Stmt *statement,
                         SmallVectorImpl<const CallExpr *> &calls) {
  if (!statement || isa<UnaryExprOrTypeTraitExpr>(statement))
    return;
  if (const auto *call = dyn_cast<CallExpr>(statement))
    calls.push_back(call);
  for (const Stmt *child : statement->children())
    collectCalls(child, calls);
}

/// Takes the directives that name callees off `statement`.
static llvm::SetVector<const Attr *> takeNamed(Stmt *&statement,
                                               ASTContext &context) {
  llvm::SetVector<const Attr *> named;
  if (auto *declarations = dyn_cast<DeclStmt>(statement)) {
    for (Decl *declaration : declarations->decls()) {
      // Each variable has a copy.
      if (named.empty())
        named.insert_range(
            llvm::make_filter_range(declaration->attrs(), namesCallees));
      if (declaration->hasAttrs())
        llvm::erase_if(declaration->getAttrs(), namesCallees);
    }
  } else if (auto *attributed = dyn_cast<AttributedStmt>(statement)) {
    SmallVector<const Attr *> kept(attributed->getAttrs());
    named.insert_range(llvm::make_filter_range(kept, namesCallees));
    llvm::erase_if(kept, namesCallees);
    if (kept.empty())
      statement = attributed->getSubStmt();
    else if (!named.empty())
      statement = AttributedStmt::Create(context, attributed->getAttrLoc(),
                                         kept, attributed->getSubStmt());
  }
  return named;
}

/// `statement` between the markers of its directives, if it has any.
SmallVector<Stmt *> CallInliner::enclose(Stmt *statement) {
  llvm::SetVector<const Attr *> named = takeNamed(statement, context);
  if (named.empty())
    return {statement};
  SourceLocation loc = named.front()->getLocation();
  std::string callees;
  for (const Attr *attribute : named)
    callees += (getCallees(attribute).value_or("") + " ").str();
  Expr *number = builder.buildNumber(++regions, loc);
  return {
      builder.buildCall(markers::inlineNamed,
                        {number, builder.buildString(callees, loc)}, loc),
      statement,
      builder.buildCall(markers::inlineEnd, number, statement->getEndLoc())};
}

void CallInliner::markNamed(Stmt *&statement) {
  // A declaration must stay in its block.
  if (!statement || isa<DeclStmt>(statement))
    return;
  SmallVector<Stmt *> statements;
  for (Stmt *each : getStatements(statement))
    statements.append(enclose(each));
  if (statements.size() > getStatements(statement).size())
    statement = builder.buildBlock(statements, *statement);
}

void CallInliner::rewrite(Stmt *&statement) {
  markNamed(statement);
  const Attr *annotation = nullptr;
  SmallVector<const Attr *> attributes;
  if (auto *attributed = dyn_cast_or_null<AttributedStmt>(statement)) {
    annotation = findAnnotation(attributed->getAttrs());
    if (!annotation)
      return;
    llvm::copy_if(attributed->getAttrs(), std::back_inserter(attributes),
                  std::not_fn(isInlineAnnotation));
    statement = attributed->getSubStmt();
  } else if (auto *declarations = dyn_cast_or_null<DeclStmt>(statement)) {
    for (Decl *declaration : declarations->decls())
      if (llvm::any_of(declaration->attrs(), namesCallees))
        return;
    for (Decl *declaration : declarations->decls())
      if (const Attr *found = takeAnnotation(*declaration))
        annotation = found;
  }
  if (!annotation)
    return;

  size_t known = calls.size();
  collectCalls(statement, calls);
  if (calls.size() == known)
    (void)emitError(context.getDiagnostics(), annotation->getLocation(),
                    describeMisplaced("inline"));
  attributes.push_back(AlwaysInlineAttr::CreateImplicit(context));
  statement = AttributedStmt::Create(context, statement->getBeginLoc(),
                                     attributes, statement);
}

void CallInliner::rejectStray(Decl &declaration) {
  if (const Attr *annotation = takeAnnotation(declaration))
    (void)emitError(context.getDiagnostics(), annotation->getLocation(),
                    describeMisplaced("inline"));
}

/// Why `callee` cannot be inlined, or an empty string.
static StringRef findObstacle(const FunctionDecl &callee) {
  if (!callee.isDefined()) {
    // These are operations rather than calls, as `sqrt` is.
    unsigned id = callee.getBuiltinID();
    const Builtin::Context &builtins = callee.getASTContext().BuiltinInfo;
    bool isOperation =
        callee.isTrivial() ||
        (id && (!builtins.isPredefinedLibFunction(id) || builtins.isConst(id) ||
                builtins.isConstWithoutErrnoAndExceptions(id) ||
                builtins.isConstWithoutExceptions(id)));
    return isOperation ? "" : "it has no body in this file";
  }
  if (callee.isVariadic())
    return "it takes a variable number of arguments";
  SmallVector<const CallExpr *> calls;
  collectCalls(callee.getBody(), calls);
  bool callsItself = llvm::any_of(calls, [&](const CallExpr *call) {
    return declaresSameEntity(call->getCalleeDecl(), &callee);
  });
  return callsItself ? "it calls itself" : "";
}

void CallInliner::checkCallees() {
  for (const CallExpr *call : calls) {
    const FunctionDecl *callee = call->getDirectCallee();
    if (!callee)
      (void)emitError(context.getDiagnostics(), call->getExprLoc(),
                      "cannot inline a call through a pointer");
    else if (StringRef reason = findObstacle(*callee); !reason.empty())
      (void)emitError(context.getDiagnostics(), call->getExprLoc(),
                      "cannot inline '" + callee->getNameAsString() +
                          "': " + reason);
  }
}

} // namespace clang::nu
