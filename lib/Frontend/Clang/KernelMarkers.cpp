//===- KernelMarkers.cpp - The directives of explicit kernels -------------===//

#include "KernelMarkers.h"

#include "AtomicUpdate.h"
#include "MarkLayout.h"
#include "Messages.h"

#include "Nu/Dialect/Directives.h"
#include "Nu/Dialect/Markers.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"

namespace clang::nu {

namespace markers = llvm::nu::markers;

void KernelMarker::fail(SourceLocation loc, const Twine &text) {
  (void)emitError(context.getDiagnostics(), loc, text);
}

//===----------------------------------------------------------------------===//
// Declarations
//===----------------------------------------------------------------------===//

/// The directive of kernels that `attribute` carries and its names, if any.
static SmallVector<StringRef> readWords(const Attr *attribute) {
  SmallVector<StringRef> words;
  const auto *annotation = dyn_cast<AnnotateAttr>(attribute);
  StringRef text = annotation ? annotation->getAnnotation() : "";
  if (!text.starts_with(inlineAnnotation) && text.consume_front(carrierPrefix))
    text.split(words, ' ');
  return words;
}

bool isKernel(const FunctionDecl &function) {
  return llvm::any_of(function.attrs(), [](const Attr *attribute) {
    const auto *annotation = dyn_cast<AnnotateAttr>(attribute);
    return annotation &&
           (annotation->getAnnotation() == markers::kernel ||
            llvm::equal(readWords(attribute), ArrayRef<StringRef>("kernel")));
  });
}

void KernelMarker::annotate(Decl &declaration, StringRef text) {
  declaration.addAttr(AnnotateAttr::CreateImplicit(context, text, nullptr, 0));
}

/// As `markers::config` spells the kind of `type`. Empty if it has none.
static StringRef getConfigKind(QualType type, const ASTContext &context) {
  if (type->isBooleanType())
    return "bool";
  if (type->isPointerType())
    return type->getPointeeType()->isCharType() ? "string" : "";
  if (type->isIncompleteType() || context.getTypeSize(type) > 64 ||
      type->isBitIntType())
    return "";
  if (type->isRealFloatingType())
    return context.getTypeSize(type) >= 32 ? "float" : "";
  if (type->isSignedIntegerOrEnumerationType())
    return "signed";
  return type->isUnsignedIntegerOrEnumerationType() ? "unsigned" : "";
}

std::string KernelMarker::markConfig(Decl &declaration, StringRef option) {
  auto *variable = dyn_cast<VarDecl>(&declaration);
  if (!variable || !variable->isFileVarDecl() ||
      variable->isThisDeclarationADefinition() == VarDecl::DeclarationOnly)
    return describeMisplaced("config");
  QualType type = variable->getType();
  StringRef kind = getConfigKind(type, context);
  if (kind.empty() || type.isConstQualified())
    return "'config' sets integers, 'float', 'double', 'bool' and 'const char "
           "*', not '" +
           type.getAsString() + "'";
  if (variable->getTLSKind() != VarDecl::TLS_None ||
      (variable->hasInit() &&
       !variable->getInit()->isConstantInitializer(context, /*ForRef=*/false)))
    return "'config' needs a variable that all threads share, with a constant "
           "for its default";
  if (!options.insert(option).second)
    return "the option '" + option.str() + "' is taken";
  annotate(declaration, llvm::join_items(' ', markers::config, kind, option));
  declaration.addAttr(UsedAttr::CreateImplicit(context));
  return "";
}

/// Why `variable` cannot have `memoryClass`, or an empty string.
static std::string checkMemoryClass(const VarDecl &variable,
                                    StringRef memoryClass) {
  QualType type = variable.getType();
  if (memoryClass == "image")
    return type->isArrayType() || type->isPointerType()
               ? ""
               : describeMisplaced(memoryClass);
  if (!variable.hasLocalStorage() || type->isReferenceType() ||
      (memoryClass == "local" && isa<ParmVarDecl>(variable)))
    return describeMisplaced(memoryClass);
  if (type->isVariableArrayType())
    return llvm::formatv("'{0}' needs an array of constant size", memoryClass);
  const auto *construction =
      dyn_cast_or_null<CXXConstructExpr>(variable.getInit());
  if (memoryClass == "local" && variable.hasInit() &&
      !(construction && construction->getNumArgs() == 0 &&
        construction->getConstructor()->isTrivial()))
    return "work-group memory has no initialiser; assign to it before a "
           "'barrier'";
  return "";
}

/// Returns what is wrong, and adds the variables that it marks to `found`.
std::string KernelMarker::markDeclaration(Decl &declaration,
                                          ArrayRef<StringRef> words,
                                          llvm::StringSet<> &found) {
  StringRef directive = words.consume_front();
  auto *function = dyn_cast<FunctionDecl>(&declaration);
  if (directive == "config") {
    found.insert_range(words);
    return markConfig(declaration, words.front());
  }
  if (directive == "kernel") {
    if (!function)
      return describeMisplaced(directive);
    annotate(declaration, markers::kernel);
    return function->getReturnType()->isVoidType() && !function->isVariadic()
               ? ""
               : "a kernel returns 'void', and has a fixed list of parameters";
  }

  if (mlir::nu::changesLayout(directive)) {
    auto *variable = dyn_cast<VarDecl>(&declaration);
    if (!variable || !llvm::is_contained(words, variable->getName()))
      return "";
    found.insert(variable->getName());
    return markLayout(*variable, directive);
  }

  SmallVector<Decl *> variables{&declaration};
  if (function)
    variables.assign(function->param_begin(), function->param_end());
  for (Decl *each : variables) {
    auto *variable = dyn_cast<VarDecl>(each);
    if (!variable || !llvm::is_contained(words, variable->getName()))
      continue;
    found.insert(variable->getName());
    if (std::string fault = checkMemoryClass(*variable, directive);
        !fault.empty())
      return fault;
    annotate(*variable, directive == "image"   ? markers::image
                        : directive == "local" ? markers::local
                                               : markers::privateToItem);
  }
  return "";
}

void KernelMarker::markDeclarations(ArrayRef<Decl *> declarations) {
  llvm::MapVector<StringRef, SourceLocation> named;
  llvm::StringSet<> found;
  for (Decl *declaration : declarations) {
    if (!declaration->hasAttrs() || declaration->isInvalidDecl() ||
        declaration->isTemplated())
      continue;
    for (Attr *attribute : AttrVec(declaration->getAttrs())) {
      SmallVector<StringRef> words = readWords(attribute);
      if (words.empty())
        continue;
      llvm::erase(declaration->getAttrs(), attribute);
      if (std::string fault = markDeclaration(*declaration, words, found);
          !fault.empty())
        fail(attribute->getLocation(), fault);
      for (StringRef name : llvm::drop_begin(words))
        named.insert({name, attribute->getLocation()});
    }
  }
  for (auto [name, loc] : named)
    if (!found.contains(name))
      fail(loc, "the declaration under this directive has no '" + name + "'");
}

void KernelMarker::markExtents(FunctionDecl &function) {
  auto *body = dyn_cast_or_null<CompoundStmt>(function.getBody());
  if (!body || !function.doesThisDeclarationHaveABody())
    return;
  SourceLocation loc = body->getBeginLoc();
  Statements statements;
  for (ParmVarDecl *parameter : function.parameters()) {
    QualType declared = parameter->getOriginalType();
    // `static` promises a least size.
    const ArrayType *array = context.getAsArrayType(declared);
    if (!array || declared->isIncompleteType() ||
        array->getSizeModifier() == ArraySizeModifier::Static)
      continue;
    Expr *pointer = DeclRefExpr::Create(context, {}, {}, parameter, false, loc,
                                        parameter->getType(), VK_LValue);
    Expr *bytes = new (context) UnaryExprOrTypeTraitExpr(
        UETT_SizeOf, context.getTrivialTypeSourceInfo(declared),
        context.getSizeType(), loc, loc);
    statements.push_back(builder.buildCall(
        markers::extent,
        {builder.buildValue(pointer, pointer->getType()), bytes}, loc));
  }
  llvm::append_range(statements, body->body());
  function.setBody(builder.buildBlock(statements, *body));
}

//===----------------------------------------------------------------------===//
// Statements
//===----------------------------------------------------------------------===//

namespace {
/// What a team's block has to do with the code around it.
class TeamScanner {
public:
  void scan(Stmt *statement, bool isInLoop, bool isInSwitch);

  /// The outer variables that it may assign.
  llvm::MapVector<const Decl *, DeclRefExpr *> shared;
  /// Those that a `for` starts by assigning.
  SmallVector<DeclRefExpr *> indices;
  SmallVector<Stmt *> jumps;
  llvm::DenseSet<const Decl *> declared;

private:
  DeclRefExpr *findOuterVariable(Stmt *statement) const;
};
} // namespace

DeclRefExpr *TeamScanner::findOuterVariable(Stmt *statement) const {
  auto *reference = dyn_cast<DeclRefExpr>(statement);
  auto *variable =
      reference ? dyn_cast<VarDecl>(reference->getDecl()) : nullptr;
  return variable && variable->hasLocalStorage() &&
                 !declared.contains(variable) && !reference->isNonOdrUse() &&
                 !reference->refersToEnclosingVariableOrCapture()
             ? reference
             : nullptr;
}

void TeamScanner::scan(Stmt *statement, bool isInLoop, bool isInSwitch) {
  if (!statement)
    return;
  if (auto *read = dyn_cast<ImplicitCastExpr>(statement);
      read && read->getCastKind() == CK_LValueToRValue &&
      isa<DeclRefExpr>(read->getSubExpr()->IgnoreParens()))
    return;
  if (auto *declarations = dyn_cast<DeclStmt>(statement))
    declared.insert_range(declarations->decls());
  else if (auto *label = dyn_cast<LabelStmt>(statement))
    declared.insert(label->getDecl());
  else if (DeclRefExpr *variable = findOuterVariable(statement))
    shared.insert({variable->getDecl(), variable});
  else if (isa<ReturnStmt, GotoStmt, IndirectGotoStmt>(statement) ||
           (isa<ContinueStmt>(statement) && !isInLoop) ||
           (isa<BreakStmt>(statement) && !isInLoop && !isInSwitch))
    jumps.push_back(statement);

  if (auto *loop = dyn_cast<ForStmt>(statement))
    if (auto *start = dyn_cast_or_null<BinaryOperator>(loop->getInit());
        start && start->isAssignmentOp())
      if (DeclRefExpr *index = findOuterVariable(start->getLHS()))
        indices.push_back(index);
  auto *lambda = dyn_cast<LambdaExpr>(statement);
  for (Stmt *child : statement->children())
    if (!lambda || child != lambda->getBody())
      scan(child,
           isInLoop ||
               isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(statement),
           isInSwitch || isa<SwitchStmt>(statement));
}

static bool isPrivate(const Decl &variable) {
  return llvm::any_of(variable.specific_attrs<AnnotateAttr>(),
                      [](const AnnotateAttr *annotation) {
                        return annotation->getAnnotation() ==
                               markers::privateToItem;
                      });
}

KernelMarker::Statements KernelMarker::markTeam(Carrier &carrier) {
  Stmt *block = carrier.getBody();
  if (!isa<CompoundStmt>(block)) {
    fail(carrier.loc, describeMisplaced(carrier.name));
    return {};
  }
  TeamScanner scanner;
  scanner.scan(block, /*isInLoop=*/false, /*isInSwitch=*/false);
  for (Stmt *jump : scanner.jumps)
    if (auto *toLabel = dyn_cast<GotoStmt>(jump);
        !toLabel || !scanner.declared.contains(toLabel->getLabel()))
      fail(jump->getBeginLoc(),
           "a work-item cannot jump out of its team's block");
  for (DeclRefExpr *index : scanner.indices)
    if (!isPrivate(*index->getDecl()))
      fail(index->getLocation(),
           llvm::formatv("all work-items share '{0}'; declare it in the team's "
                         "block, or with 'private({0})'",
                         index->getDecl()->getName()));

  SmallVector<Expr *> arguments(carrier.values);
  for (DeclRefExpr *variable : llvm::make_second_range(scanner.shared))
    arguments.push_back(builder.buildAddress(variable));
  return {builder.buildCall(markers::team, arguments, carrier.loc), block,
          builder.buildCall(markers::teamEnd, {}, block->getEndLoc())};
}

KernelMarker::Statements KernelMarker::markCall(Carrier &carrier) {
  auto *expression = dyn_cast<Expr>(carrier.getBody()->IgnoreContainers());
  if (expression && expression->containsErrors())
    return {};
  auto *call = expression
                   ? dyn_cast<CallExpr>(expression->IgnoreParenImpCasts())
                   : nullptr;
  const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
  if (!callee || !isKernel(*callee)) {
    fail(carrier.loc,
         callee ? "'" + callee->getNameAsString() +
                      "' is no kernel; put '#pragma nu kernel' before it"
                : describeMisplaced(carrier.name));
    return {};
  }
  ArrayRef<Expr *> values = carrier.values;
  SmallVector<Expr *> arguments{values.consume_front()};
  for (StringRef word : carrier.names) {
    int given = word.front() - '0';
    for (int axis = 0; axis < 3; ++axis)
      arguments.push_back(axis < given ? values.consume_front()
                                       : builder.buildNumber(1, carrier.loc));
  }
  return {builder.buildCall(markers::call, arguments, carrier.loc),
          carrier.getBody()};
}

KernelMarker::Statements KernelMarker::markAtomic(Carrier &carrier) {
  std::optional<AtomicUpdate> update =
      readAtomicUpdate(*carrier.getBody(), carrier.loc, context);
  if (!update)
    return {};
  SourceLocation loc = update->cell->getBeginLoc();
  Expr *operand =
      update->operand ? update->operand : builder.buildNumber(1, loc);
  return {builder.buildCall(
      markers::atomic,
      {builder.buildString(update->operation, loc),
       builder.buildAddress(update->cell),
       builder.buildValue(operand,
                          update->cell->getType().getUnqualifiedType())},
      loc)};
}

void KernelMarker::markStatement(Carrier &carrier) {
  Statements statements;
  if (carrier.statement->getSwitchCaseList()->getNextSwitchCase())
    fail(carrier.loc, "a 'switch' jumps under this directive");
  if (succeeded(carrier.check(context))) {
    if (carrier.name == "team" || carrier.name == "call")
      for (Expr *&value : carrier.values)
        value = builder.buildValue(value, context.LongLongTy);
    if (carrier.name == "assume") {
      for (Expr *part : splitConjunction(carrier.values.front()))
        statements.push_back(
            builder.buildCall(markers::assume, part, carrier.loc));
      statements.push_back(carrier.getBody());
    } else if (carrier.name == "atomic") {
      statements = markAtomic(carrier);
    } else if (carrier.name == "call") {
      statements = markCall(carrier);
    } else if (carrier.name == "team") {
      statements = markTeam(carrier);
    } else {
      statements = {builder.buildCall(
          carrier.name == "barrier" ? markers::barrier : markers::globalBarrier,
          {}, carrier.loc)};
    }
  }
  carrier.getBody() = builder.buildBlock(statements, *carrier.getBody());
  carrier.defuse();
}

/// The directive that has taken no statement, if `statement` ends with one.
static std::optional<Carrier> findLoneCarrier(Stmt *statement) {
  std::optional<Carrier> carrier = Carrier::read(statement);
  if (!carrier)
    return std::nullopt;
  bool isLone =
      carrier->name.ends_with("barrier") ||
      (carrier->text == "assume" && isa<NullStmt>(carrier->getBody()));
  return isLone ? carrier : findLoneCarrier(carrier->getBody());
}

void KernelMarker::checkChildren(Stmt &parent) {
  if (auto *attributed = dyn_cast<AttributedStmt>(&parent))
    for (const Attr *attribute : attributed->getAttrs())
      if (SmallVector<StringRef> words = readWords(attribute); !words.empty())
        fail(attribute->getLocation(), describeMisplaced(words.front()));
  // It would take the place of the statement that seems to be the body.
  if (isa<IfStmt, ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(parent))
    for (Stmt *child : parent.children())
      if (std::optional<Carrier> carrier = findLoneCarrier(child))
        fail(carrier->loc, describeMisplaced(carrier->name));
}

} // namespace clang::nu
