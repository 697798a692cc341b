//===- PrintAnalysis.cpp - Nu's analyses of the host compiler's module ----===//
//
// Nests are raised as they are for optimisation. The analyses of the whole
// module get it in MLIR's LLVM dialect, so that they exist once. Both work on a
// copy.
//
//===----------------------------------------------------------------------===//

#include "Nu/Frontend/PrintAnalysis.h"

#include "Attempt.h"
#include "Fortran/Fortran.h"
#include "Report.h"

#include "mlir/Dialect/DLTI/DLTI.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMIRToLLVMTranslation.h"
#include "mlir/Target/LLVMIR/Import.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/BuildLibCalls.h"
#include "llvm/Transforms/Utils/Cloning.h"

namespace llvm::nu {

using mlir::nu::AnalysisPrinter;
using mlir::nu::Remark;

namespace {
class NestVisitor {
public:
  NestVisitor(PreparedFunction &function, mlir::MLIRContext &context,
              AnalysisPrinter &printer, SmallVectorImpl<Remark> &remarks)
      : function(function), context(context), printer(printer),
        remarks(remarks) {}

  void visit(ArrayRef<Loop *> siblings);

private:
  std::optional<std::string> add(ArrayRef<Loop *> run);

  PreparedFunction &function;
  mlir::MLIRContext &context;
  AnalysisPrinter &printer;
  SmallVectorImpl<Remark> &remarks;
};
} // namespace

/// Says why not if `run` has no model.
std::optional<std::string> NestVisitor::add(ArrayRef<Loop *> run) {
  Attempt attempt(function, run, context);
  if (auto *obstacle = std::get_if<Obstacle>(&attempt.result))
    return obstacle->reason;
  auto &raised = std::get<mlir::nu::raising::RaisedCandidate>(attempt.result);
  if (failed(mlir::verify(*raised.function)))
    return "Nu failed to raise it";
  if (mlir::nu::Refusal refusal =
          printer.addRegion(raised.region, function.original.getName()))
    return refusal->text;
  return std::nullopt;
}

void NestVisitor::visit(ArrayRef<Loop *> siblings) {
  while (!siblings.empty()) {
    ArrayRef<Loop *> run = findRaisableRun(function, siblings, context);
    siblings = siblings.drop_front(run.size());
    if (run.size() > 1 && !add(run))
      continue;
    for (Loop *nest : run) {
      if (std::optional<std::string> reason = add(nest)) {
        remarks.push_back(
            {mlir::nu::raising::getLocation(nest->getStartLoc(), context),
             "no model: " + *reason});
        visit(nest->getSubLoops());
      }
    }
  }
}

static SmallVector<Remark> addNests(Module &module,
                                    FunctionAnalysisManager &analyses,
                                    mlir::MLIRContext &context,
                                    AnalysisPrinter &printer) {
  prepareMarkers(module);
  SmallVector<Function *> functions;
  for (Function &function : module) {
    if (function.isDeclarationForLinker())
      continue;
    functions.push_back(&function);
    // What loops call is inlined at -O0 too.
    if (function.hasOptNone()) {
      function.removeFnAttr(Attribute::OptimizeNone);
      function.removeFnAttr(Attribute::NoInline);
    }
  }
  // Static functions come after their first callers.
  auto getLine = [](const Function *function) {
    return function->getSubprogram() ? function->getSubprogram()->getLine() : 0;
  };
  llvm::sort(functions, [&](const Function *a, const Function *b) {
    return std::pair(getLine(a), a->getName()) <
           std::pair(getLine(b), b->getName());
  });

  SmallVector<Remark> remarks;
  for (Function *function : functions) {
    if (analyses.getResult<LoopAnalysis>(*function).empty())
      continue;
    PreparedFunction prepared(*function, analyses, /*dropsProbes=*/true);
    NestVisitor(prepared, context, printer, remarks)
        .visit(to_vector(reverse(prepared.loops)));
  }
  return remarks;
}

/// The importer takes a variable's name from a declaration only, and overlooks
/// one that stands before an intrinsic.
static void redeclareVariables(Function &function) {
  DIBuilder builder(*function.getParent());
  for (Instruction &inst : instructions(function)) {
    if (!isa<AllocaInst>(inst))
      continue;
    SmallVector<DbgVariableRecord *> records =
        at::getDVRAssignmentMarkers(&inst);
    append_range(records, findDVRDeclares(&inst));
    if (!records.empty())
      builder.insertDeclare(&inst, records[0]->getVariable(),
                            builder.createExpression(),
                            records[0]->getDebugLoc(),
                            inst.getParent()->getTerminator()->getIterator());
  }
  at::deleteAll(&function);
}

/// Says what is known of a function of the C library.
static void describeLibraryFunction(Function &function,
                                    const TargetLibraryInfo &library) {
  LibFunc known;
  if (!library.getLibFunc(function, known) || !library.has(known))
    return;
  inferNonMandatoryLibFuncAttrs(function, library);
  // Those that run the user's code, such as `qsort`, may throw.
  if (function.doesNotThrow() && !function.doesNotReturn())
    function.addFnAttr(Attribute::NoCallback);
}

static mlir::OwningOpRef<mlir::ModuleOp>
toLLVMDialect(std::unique_ptr<Module> module, FunctionAnalysisManager &analyses,
              mlir::MLIRContext &context) {
  eraseMarkers(*module);
  for (Function &function : make_early_inc_range(*module)) {
    if (function.hasAvailableExternallyLinkage())
      function.deleteBody();
    if (!function.isDeclaration())
      redeclareVariables(function);
    else
      describeLibraryFunction(
          function, analyses.getResult<TargetLibraryAnalysis>(function));
  }
  analyses.clear();
  return mlir::translateLLVMIRToModule(std::move(module), &context,
                                       /*emitExpensiveWarnings=*/false,
                                       /*dropDICompositeTypeElements=*/true);
}

PreservedAnalyses PrintAnalysisPass::run(Module &module,
                                         ModuleAnalysisManager &manager) {
  mlir::DialectRegistry registry;
  options.registerDialects(registry);
  mlir::registerLLVMDialectImport(registry);
  registry.insert<mlir::DLTIDialect>();
  mlir::MLIRContext context(registry, mlir::MLIRContext::Threading::DISABLED);
  context.loadAllAvailableDialects();
  mlir::Location nowhere = mlir::UnknownLoc::get(&context);
  Report report(module.getContext(), options.showMessage);
  if (std::optional<std::string> fault = options.print.check()) {
    report.show(DS_Error, {nowhere, *fault});
    return PreservedAnalyses::all();
  }

  FunctionAnalysisManager &analyses =
      manager.getResult<FunctionAnalysisManagerModuleProxy>(module)
          .getManager();
  AnalysisPrinter printer(options.print);
  std::unique_ptr<Module> copy = CloneModule(module);
  if (isFortran(*copy))
    adoptFortranModule(*copy);
  if (mlir::nu::findAnalysis(options.print.analysis)->isAboutNests) {
    printReport(addNests(*copy, analyses, context, printer),
                copy->getSourceFileName(), errs());
    analyses.clear();
  } else {
    // The importer warns of the metadata that it drops.
    mlir::ScopedDiagnosticHandler errors(
        &context, [&](mlir::Diagnostic &diagnostic) {
          if (diagnostic.getSeverity() == mlir::DiagnosticSeverity::Error)
            report.show(DS_Error,
                        {diagnostic.getLocation(),
                         "cannot analyse this file: " + diagnostic.str()});
        });
    mlir::OwningOpRef<mlir::ModuleOp> imported =
        toLLVMDialect(std::move(copy), analyses, context);
    if (!imported)
      return PreservedAnalyses::all();
    printer.addModule(*imported);
  }
  printer.print(*options.stream);
  for (const Remark &warning : printer.getWarnings(nowhere))
    report.show(DS_Warning, warning);
  return PreservedAnalyses::all();
}

} // namespace llvm::nu
