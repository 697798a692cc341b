//===- Clean.h - Scalar optimisation of a piece ---------------------------===//

#ifndef NU_LIB_FRONTEND_LANES_CLEAN_H
#define NU_LIB_FRONTEND_LANES_CLEAN_H

#include "Analyses.h"

namespace llvm::nu::lanes {

/// Simplifies a piece that has no loop yet, so that nothing is moved from one
/// iteration to another. Leaves only two-way branches, subscripts in 64 bits,
/// and loops in closed form. Returns false if its control flow is too odd.
bool cleanIteration(Function &function, FunctionAnalysisManager &manager);

/// Moves what `loop`, which runs at least once, does not change in front of it.
void hoistInvariants(Loop &loop, Analyses &analyses);

/// Tidies a finished piece, and keeps the host's optimiser away from it until
/// `UnsealPiecesPass`. That would take seconds to find nothing.
void seal(Function &function, FunctionAnalysisManager &manager);

/// Redoes in 64 bits the arithmetic that cannot overflow, where scalar
/// evolution would otherwise stop at its extension.
void widenSubscripts(Function &function);

} // namespace llvm::nu::lanes

#endif // NU_LIB_FRONTEND_LANES_CLEAN_H
