//===- Passes.h - Passes over nu regions ----------------------------------===//

#ifndef NU_TRANSFORMS_PASSES_H
#define NU_TRANSFORMS_PASSES_H

#include "Nu/Transforms/Optimize.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::nu {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Nu/Transforms/Passes.h.inc"

/// The outermost regions in `root`, which may itself be one.
SmallVector<RegionOp> findRegions(Operation *root);

/// Optimises each of them, and emits the errors of directives.
LogicalResult optimizeRegions(Operation *root,
                              const OptimizePassOptions &options);

/// Emits `error` with its notes.
LogicalResult emitRefusal(const Remark &error);

/// Registers `nu-apply-directives`, and a pass for each directive.
void registerDirectivePasses();
/// Registers `nu-print-dependences` and the like, one for each analysis.
void registerPrintPasses();

/// Emits an error unless the cost model can work with a user's `machine`.
LogicalResult verifyMachine(const Machine &machine, Location loc);

struct PrintOptions;
/// Prints an analysis of `module`, whose loops have been imported.
LogicalResult printAnalysis(ModuleOp module, const PrintOptions &options,
                            raw_ostream &stream);

} // namespace mlir::nu

#endif // NU_TRANSFORMS_PASSES_H
