//===- Reshape.h - Loops that are raised better in another form -----------===//

#ifndef NU_LIB_FRONTEND_RESHAPE_H
#define NU_LIB_FRONTEND_RESHAPE_H

#include "llvm/IR/PassManager.h"

namespace llvm::nu {

/// Unrolls the short inner loops that stand for straight-line code: those over
/// a small local array or a constant table, and sums over a window. The array
/// can then become scalars, and the table's entries constants.
bool unrollShortLoops(Function &function, FunctionAnalysisManager &manager);

/// Turns a loop's test `2 * i + k < n` into a bound on `i`.
bool solveExitTests(Function &function, FunctionAnalysisManager &manager);

/// Turns a loop that counts the ones or the length of a word into one
/// operation, as LLVM would have. Lanes would otherwise run it bit by bit.
bool solveBitCounts(Function &function, FunctionAnalysisManager &manager);

/// Replaces the inner loops over integers for which LLVM has a closed form, an
/// idiom or straight-line code. It could not find those once they run in lanes.
bool solveInnerLoops(Function &function, FunctionAnalysisManager &manager);

/// Gives a time loop that swaps pointers a copy of its body for each of their
/// arrangements, so that each access stays within one array.
bool unswapPointers(Function &function, FunctionAnalysisManager &manager);

} // namespace llvm::nu

#endif // NU_LIB_FRONTEND_RESHAPE_H
