//===- ExportLoops.cpp - The loops of a translation unit, as written ------===//

#include "Attempt.h"
#include "Effects.h"
#include "Export.h"
#include "Fortran/Fortran.h"
#include "SourceNames.h"

#include "Nu/Target/Identifiers.h"
#include "Nu/Target/Vhdl.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"

namespace llvm::nu {

/// Makes the raised function one that returns nothing, and marks the slots of
/// what the code after the loop uses.
static void markResults(mlir::nu::raising::RaisedCandidate &raised) {
  mlir::func::FuncOp function = *raised.function;
  function.front().getTerminator()->setOperands({});
  function.setType(mlir::FunctionType::get(function.getContext(),
                                           function.getArgumentTypes(), {}));
  size_t slots = 0;
  for (auto [argument, source] :
       zip_equal(function.getArguments(), raised.arguments)) {
    if (source)
      continue;
    if (slots++ < raised.liveOuts.size()) {
      function.setArgAttr(argument.getArgNumber(), mlir::nu::resultSlotAttrName,
                          mlir::UnitAttr::get(function.getContext()));
      continue;
    }
    // The other slots are there for the guard.
    for (mlir::Operation *view : argument.getUsers())
      for (mlir::Operation *store : make_early_inc_range(view->getUsers()))
        store->erase();
  }
}

static void warnOfOtherEffects(PreparedFunction &function,
                               mlir::MLIRContext &context, Report &report) {
  for (Instruction &inst : instructions(function.copy))
    if (inst.mayWriteToMemory() && !isHint(inst) &&
        !isa<LifetimeIntrinsic>(inst) && !isMarker(inst) &&
        !function.loops.getLoopFor(inst.getParent()) &&
        !isa<UnreachableInst>(inst.getParent()->back()))
      return report.show(
          DS_Warning,
          {mlir::nu::raising::getLocation(inst.getDebugLoc(), context),
           "this stands outside the loop, and is not part of its circuit"});
}

static void raiseLoops(Function &function, FunctionAnalysisManager &analyses,
                       mlir::ModuleOp loops, Report &report) {
  mlir::MLIRContext &context = *loops.getContext();
  StringRef name = function.getSubprogram()
                       ? function.getSubprogram()->getName()
                       : function.getName();
  PreparedFunction prepared(function, analyses, /*dropsProbes=*/true,
                            Reshaping::ForDevice);
  for (Loop *nest : reverse(prepared.loops)) {
    if (isStridedCopy(*nest, prepared.loops))
      continue;
    Attempt attempt(prepared, nest, context);
    if (auto *obstacle = std::get_if<Obstacle>(&attempt.result))
      return report.show(
          DS_Error,
          {mlir::nu::raising::getLocation(
               obstacle->loc ? obstacle->loc : nest->getStartLoc(), context),
           "cannot make a circuit of this loop: " + obstacle->reason});
    auto &raised = std::get<mlir::nu::raising::RaisedCandidate>(attempt.result);
    markResults(raised);
    raised.function->setName(
        "loop" + std::to_string(loops.getBody()->getOperations().size()));
    (*raised.function)
        ->setLoc(mlir::nu::addSourceName(raised.function->getLoc(), name));
    loops.push_back(raised.function.release());
  }
  warnOfOtherEffects(prepared, context, report);
}

void exportLoops(Module &host, ArrayRef<Function *> functions,
                 FunctionAnalysisManager &analyses, mlir::ModuleOp loops,
                 const Exporter &exporter, Report &report) {
  // What loops call is inlined at -O0 too.
  for (Function &function : host) {
    if (function.hasOptNone()) {
      function.removeFnAttr(Attribute::OptimizeNone);
      function.removeFnAttr(Attribute::NoInline);
    }
  }
  for (Function *function : functions)
    if (!function->isDiscardableIfUnused())
      raiseLoops(*function, analyses, loops, report);
  if (!report.hasErrors)
    runExporter(host, report, *loops.getContext(),
                [&] { exporter(loops, host.getSourceFileName()); });
}

} // namespace llvm::nu
