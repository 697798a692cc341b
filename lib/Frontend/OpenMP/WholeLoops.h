//===- WholeLoops.h - Time loops around, or inside, parallel regions ------===//
//
// A barrier after each sweep keeps the data from staying in the caches. But a
// program whose threads never ask who they are means what it would on one. So
// such a time loop can be scheduled as if it had no directives. Nu's threads
// are those of the program's own OpenMP runtime.
//
//===----------------------------------------------------------------------===//

#ifndef NU_LIB_FRONTEND_OPENMP_WHOLELOOPS_H
#define NU_LIB_FRONTEND_OPENMP_WHOLELOOPS_H

#include "llvm/Analysis/LoopInfo.h"

namespace llvm::nu {

/// Offers `optimize` each such loop of `module`, outermost first, as a function
/// without directives that returns true. If it takes one, the function must
/// return false where the loop is to run as written. It is then called first.
void optimizeWholeLoops(Module &module,
                        function_ref<bool(Function &)> optimize);

/// Whether `loop` runs only if its copy without directives declines.
bool isBehindWholeLoop(const Loop &loop);

} // namespace llvm::nu

#endif // NU_LIB_FRONTEND_OPENMP_WHOLELOOPS_H
