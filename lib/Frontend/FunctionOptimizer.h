//===- FunctionOptimizer.h - Chooses the candidates of a function ---------===//

#ifndef NU_LIB_FRONTEND_FUNCTIONOPTIMIZER_H
#define NU_LIB_FRONTEND_FUNCTIONOPTIMIZER_H

#include "NestModule.h"
#include "Report.h"

#include "Nu/Transforms/Replay.h"

namespace llvm::nu {

/// Has the copy of `function` call scheduled code, which goes to `nests`, and
/// returns whether the copy is to replace the original.
bool optimizeFunction(PreparedFunction &function, NestModule &nests,
                      Report &report, mlir::nu::Replay &replay,
                      const OptimizeLoopsOptions &options);

/// The same for a function from `optimizeWholeLoops`.
bool optimizeWhole(PreparedFunction &function, NestModule &nests,
                   Report &report, mlir::nu::Replay &replay,
                   const OptimizeLoopsOptions &options);

} // namespace llvm::nu

#endif // NU_LIB_FRONTEND_FUNCTIONOPTIMIZER_H
