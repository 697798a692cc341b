//===- WholeLoops.h - Time loops around, or inside, parallel regions ------===//
//
// A barrier after each sweep keeps the data from staying in the caches. But a
// program whose threads never ask who they are means what it would on one. So
// such a time loop, or a run of regions, can be scheduled as if it had no
// directives. Nu's threads are those of the program's own OpenMP runtime.
//
//===----------------------------------------------------------------------===//

#ifndef NU_LIB_FRONTEND_OPENMP_WHOLELOOPS_H
#define NU_LIB_FRONTEND_OPENMP_WHOLELOOPS_H

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/LoopInfo.h"

namespace llvm::nu {

/// Offers `optimize` each such loop of `module`, outermost first, as a function
/// without directives that returns true. If it takes one, the function must
/// return false where the loop is to run as written. It is then called first.
/// A run of regions goes on past the calls that `mayWait`.
void optimizeWholeLoops(Module &module, function_ref<bool(CallBase &)> mayWait,
                        function_ref<bool(Function &)> optimize);

/// Each region reads its bounds anew. Has the later ones take the same values.
bool reuseBounds(Function &whole, AAResults &aliases);

/// clang puts each region's loop under a test that it has iterations, which
/// would keep the loops apart. Has such a function decline at once instead.
bool requireWork(Function &whole, AAResults &aliases);

/// Whether `loop` runs only if its copy without directives declines.
bool isBehindWholeLoop(const Loop &loop);

} // namespace llvm::nu

#endif // NU_LIB_FRONTEND_OPENMP_WHOLELOOPS_H
