//===- Export.h - A whole translation unit, back in MLIR ------------------===//

#ifndef NU_LIB_FRONTEND_EXPORT_H
#define NU_LIB_FRONTEND_EXPORT_H

#include "Report.h"

#include "Nu/Frontend/OptimizeLoops.h"

namespace llvm::nu {

/// Hands `exporter` one module with all of `host` in the LLVM dialect, and with
/// `nests` as the definitions that it lacks. Leaves `host` without code.
void exportProgram(Module &host, mlir::ModuleOp nests, const Exporter &exporter,
                   Report &report);

/// Hands `exporter` a function for each outermost loop in those of `functions`
/// that other files can call. It adds them to `loops`, which is empty.
void exportLoops(Module &host, ArrayRef<Function *> functions,
                 FunctionAnalysisManager &analyses, mlir::ModuleOp loops,
                 const Exporter &exporter, Report &report);

/// x86-64 passes a complex `float` as a vector, which source lacks. If the
/// declaration `function` has one, it then takes the `double` that fills the
/// same register, or returns a record of the two parts.
void unpackComplexFloats(Function &function);

/// Replaces the vectors that stand for complex numbers by their parts.
void splitComplexFloats(Module &module);

/// Calls `run`, shows its errors and remarks, and leaves `host` without code.
void runExporter(Module &host, Report &report, mlir::MLIRContext &context,
                 function_ref<void()> run);

} // namespace llvm::nu

#endif // NU_LIB_FRONTEND_EXPORT_H
