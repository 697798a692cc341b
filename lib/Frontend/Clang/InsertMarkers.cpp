//===- InsertMarkers.cpp - Carriers become calls of markers ---------------===//

#include "Nu/Frontend/Clang/Pragmas.h"

#include "InlineCalls.h"
#include "KernelMarkers.h"
#include "MarkerBuilder.h"
#include "Messages.h"

#include "Nu/Dialect/Directives.h"
#include "Nu/Dialect/Markers.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"
#include "clang/Frontend/CompilerInstance.h"
#include "llvm/Support/SaveAndRestore.h"

namespace clang::nu {

namespace markers = llvm::nu::markers;

namespace {
/// The directives that stand before one statement, leftmost first.
struct Stack {
  explicit Stack(Stmt *first) {
    while (std::optional<Carrier> carrier = Carrier::read(first)) {
      if (mlir::nu::findKernelDirective(carrier->name))
        break;
      first = carrier->getBody();
      carriers.push_back(std::move(*carrier));
    }
    target = first->IgnoreContainers();
  }

  std::vector<Carrier> carriers;
  Stmt *target;
};

class MarkerInserter : public ASTConsumer, DynamicRecursiveASTVisitor {
public:
  explicit MarkerInserter(CompilerInstance &compiler)
      : context(compiler.getASTContext()), options(compiler.getCodeGenOpts()),
        builder(context), inliner(context, builder), kernels(context, builder) {
  }

  bool HandleTopLevelDecl(DeclGroupRef group) override {
    kernels.markDeclarations({group.begin(), group.end()});
    for (Decl *declaration : group)
      TraverseDecl(declaration);
    return true;
  }
  void HandleCXXStaticMemberVarInstantiation(VarDecl *variable) override {
    TraverseDecl(variable);
  }
  void HandleTranslationUnit(ASTContext &) override { inliner.checkCallees(); }

private:
  bool TraverseDecl(Decl *declaration) override;
  bool TraverseLambdaExpr(LambdaExpr *lambda) override;
  bool VisitStmt(Stmt *statement) override;

  void markCarrier(Carrier carrier);
  void markLoop(Stack stack);
  void markIf(Stmt *&statement);
  SmallVector<Stmt *> buildMarkers(Stack &stack, StringRef marker);
  void checkNames(const Carrier &carrier);
  void insertCut(const Carrier &carrier, Stmt &target);
  void requestDetails();
  void fail(const Carrier &carrier, const Twine &text) {
    (void)emitError(context.getDiagnostics(), carrier.loc, text);
  }

  ASTContext &context;
  CodeGenOptions &options;
  MarkerBuilder builder;
  CallInliner inliner;
  KernelMarker kernels;
  FunctionDecl *function = nullptr;
  /// Whether `function` has met a directive of kernels.
  bool usesKernels = false;
};
} // namespace

/// Null if `statement` is no loop.
static Stmt **findLoopBody(Stmt &statement) {
  if (!isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(statement))
    return nullptr;
  auto children = statement.children();
  return isa<DoStmt>(statement)
             ? &*children.begin()
             : &*std::next(children.begin(), llvm::range_size(children) - 1);
}

static bool isOpenMP(const Stmt &statement) {
  return statement.getStmtClass() >=
             Stmt::firstOMPExecutableDirectiveConstant &&
         statement.getStmtClass() <= Stmt::lastOMPExecutableDirectiveConstant;
}

/// A template is left for its instances, in which the constants are known.
bool MarkerInserter::TraverseDecl(Decl *declaration) {
  if (!declaration || declaration->isTemplated() ||
      declaration->isInvalidDecl())
    return true;
  inliner.rejectStray(*declaration);
  kernels.markDeclarations(declaration);
  auto *inner = dyn_cast<FunctionDecl>(declaration);
  if (!inner)
    return DynamicRecursiveASTVisitor::TraverseDecl(declaration);
  if (inner->doesThisDeclarationHaveABody() && inner->getBody()) {
    Stmt *body = inner->getBody();
    inliner.markNamed(body);
    inner->setBody(body);
  }
  llvm::SaveAndRestore inFunction(function, inner);
  llvm::SaveAndRestore inKernel(usesKernels, isKernel(*inner));
  DynamicRecursiveASTVisitor::TraverseDecl(declaration);
  if (usesKernels) {
    requestDetails();
    kernels.markExtents(*inner);
  }
  return true;
}

bool MarkerInserter::TraverseLambdaExpr(LambdaExpr *lambda) {
  return TraverseDecl(lambda->getCallOperator());
}

bool MarkerInserter::VisitStmt(Stmt *statement) {
  if (auto *declarations = dyn_cast<DeclStmt>(statement))
    kernels.markDeclarations(
        {declarations->decl_begin(), declarations->decl_end()});
  if (isa<Expr, DeclStmt>(statement))
    return true;
  kernels.checkChildren(*statement);
  for (Stmt *&child : statement->children())
    inliner.rewrite(child);
  if (std::optional<Carrier> carrier = Carrier::read(statement))
    markCarrier(*carrier);
  else if (Stmt **body = findLoopBody(*statement); body && *body)
    for (Stmt *&child : getStatements(*body))
      markIf(child);
  return true;
}

void MarkerInserter::markCarrier(Carrier carrier) {
  Stack stack(carrier.statement);
  if (!stack.carriers.empty() &&
      (carrier.text != "assume" || findLoopBody(*stack.target) ||
       isOpenMP(*stack.target)))
    return markLoop(stack);
  usesKernels = true;
  kernels.markStatement(carrier);
}

/// The carrier stays around the markers, since its parent is not at hand.
void MarkerInserter::markLoop(Stack stack) {
  Carrier &first = stack.carriers.front();
  SmallVector<Stmt *> statements;
  if (findLoopBody(*stack.target))
    statements = buildMarkers(stack, markers::directive);
  else if (isOpenMP(*stack.target))
    fail(first, "'" + first.name +
                    "' cannot apply to a loop that has an OpenMP directive");
  else
    fail(first, describeMisplaced(first.name));
  if (llvm::any_of(stack.carriers,
                   [](Carrier &carrier) { return carrier.name != "assume"; }))
    builder.separateStatements(*stack.target);
  statements.push_back(stack.carriers.back().getBody());
  statements.push_back(builder.buildEnd(stack.target->getEndLoc()));
  first.getBody() = builder.buildBlock(statements, *stack.target);
  first.defuse();
}

/// Handles `distribute_if` before an `if` of a loop. The carrier goes, or it
/// would catch a `break`.
void MarkerInserter::markIf(Stmt *&statement) {
  if (!Carrier::read(statement))
    return;
  Stack stack(statement);
  if (!isa<IfStmt>(stack.target) ||
      llvm::any_of(stack.carriers, [](Carrier &carrier) {
        return carrier.name != "distribute_if";
      }))
    return;
  SmallVector<Stmt *> statements = buildMarkers(stack, markers::innerDirective);
  statements.push_back(stack.carriers.back().getBody());
  statement = builder.buildBlock(statements, *stack.target);
}

SmallVector<Stmt *> MarkerInserter::buildMarkers(Stack &stack,
                                                 StringRef marker) {
  requestDetails();
  if (stack.carriers.back().statement->getSwitchCaseList()->getNextSwitchCase())
    fail(stack.carriers.front(), "a 'switch' jumps into this loop");
  SmallVector<Stmt *> calls;
  for (Carrier &carrier : stack.carriers) {
    if (failed(carrier.check(context)))
      continue;
    checkNames(carrier);
    insertCut(carrier, *stack.target);
    builder.buildDirective(marker, carrier, calls);
  }
  return calls;
}

static void collectVariables(const Stmt *statement,
                             llvm::SetVector<StringRef> &names) {
  if (!statement)
    return;
  auto add = [&](const Decl *declaration) {
    if (isa<VarDecl, FieldDecl, BindingDecl>(declaration))
      if (auto *name = cast<NamedDecl>(declaration)->getIdentifier())
        names.insert(name->getName());
  };
  if (const auto *reference = dyn_cast<DeclRefExpr>(statement))
    add(reference->getDecl());
  else if (const auto *member = dyn_cast<MemberExpr>(statement))
    add(member->getMemberDecl());
  else if (const auto *declarations = dyn_cast<DeclStmt>(statement))
    llvm::for_each(declarations->decls(), add);
  for (const Stmt *child : statement->children())
    collectVariables(child, names);
}

/// A name may be declared inside the nest, so it was not looked up.
void MarkerInserter::checkNames(const Carrier &carrier) {
  const auto *info = mlir::nu::findDirective(carrier.name);
  if (!info || !info->takesNameAt(0))
    return;
  llvm::SetVector<StringRef> known;
  collectVariables(function ? function->getBody() : carrier.statement, known);
  for (StringRef name : carrier.names) {
    name = name.substr(0, name.find_first_of(".-"));
    // A function that the nest calls may use a global.
    if (!known.contains(name) && !context.getTranslationUnitDecl()
                                      ->lookup(&context.Idents.get(name))
                                      .find_first<VarDecl>())
      fail(carrier,
           mlir::nu::describeUnknown("variable", name, known.getArrayRef()));
  }
}

/// Marks where `carrier` splits `target`, if it counts statements.
void MarkerInserter::insertCut(const Carrier &carrier, Stmt &target) {
  Stmt **body = findLoopBody(target);
  int64_t number = carrier.numbers.empty() ? 1 : carrier.numbers.front();
  if (carrier.name == "distribute" && !carrier.numbers.empty())
    builder.insertCut(*body, number, carrier, "the loop");
  if (carrier.name != "distribute_if")
    return;

  auto *branch = dyn_cast<IfStmt>(&target);
  if (body)
    for (Stmt *statement : getStatements(*body))
      if (!branch && !builder.isMarker(statement))
        branch = dyn_cast<IfStmt>(statement);
  if (!branch)
    return fail(carrier, "'distribute_if' finds no 'if' among the statements "
                         "of the loop");
  Stmt *arm = branch->getThen();
  builder.insertCut(arm, number, carrier, "the arm of the 'if'");
  branch->setThen(arm);
}

/// Has the code generator tell, from here on and whatever the options, what
/// variables are called and which arrays live for one iteration only.
void MarkerInserter::requestDetails() {
  bool hasLines = options.getDebugInfo() != llvm::codegenoptions::NoDebugInfo ||
                  !options.CoverageNotesFile.empty() ||
                  !options.CoverageDataFile.empty();
  if (hasLines && !options.hasReducedDebugInfo())
    options.setDebugInfo(llvm::codegenoptions::DebugInfoConstructor);
  // Without the sanitizer, this only asks for lifetime markers at `-O0` too.
  if (!context.getLangOpts().Sanitize.has(SanitizerKind::Address))
    options.SanitizeAddressUseAfterScope = true;
}

std::unique_ptr<ASTConsumer> createMarkerInserter(CompilerInstance &compiler) {
  return std::make_unique<MarkerInserter>(compiler);
}

} // namespace clang::nu
