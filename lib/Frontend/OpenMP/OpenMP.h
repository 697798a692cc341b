//===- OpenMP.h - Loops that the user has shared among a team -------------===//

#ifndef NU_LIB_FRONTEND_OPENMP_OPENMP_H
#define NU_LIB_FRONTEND_OPENMP_OPENMP_H

#include "llvm/ADT/DenseSet.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/PassManager.h"

namespace llvm::nu {

/// Whether `function` is the body of a parallel region, or has a worksharing
/// loop. Its threads are then the user's business.
bool runsOnTeam(const Function &function);

/// The function in whose source the region `function` stands.
StringRef getEnclosingName(const Function &function);

/// Makes plain values of what the OpenMP runtime passes through memory: the
/// bounds of a thread's share, and the variables that a region only reads.
/// `copy` is of `original`, and has not been simplified.
void exposeShares(Function &copy, const Function &original);

/// Whether `pointer` is a region's only way to a variable that it shares.
bool isLoneCapture(const Value &pointer);

/// Marks the loops over a thread's share, and turns those of `collapse` back
/// into nests. Returns whether it did the latter.
bool markShares(Function &function, FunctionAnalysisManager &manager);

/// Names the counters of OpenMP's loops after the user's variables.
void nameCounters(const LoopInfo &loops);

/// Whether any iteration of `loop` might have gone to another thread.
bool isWorksharing(const Loop &loop);

/// Whether `loop` runs only a few iterations of a thread's share at a time.
bool isSmallChunk(const Loop &loop);

/// The values that may differ among the threads of a team in one iteration of a
/// worksharing loop, given the `arguments` that may.
DenseSet<const Value *> findThreadValues(const Function &function,
                                         ArrayRef<const Value *> arguments);
/// The same for `loop`, which is in a copy of the user's `original`.
DenseSet<const Value *> findThreadValues(const Loop &loop,
                                         const LoopInfo &loops,
                                         const Function &original);

} // namespace llvm::nu

#endif // NU_LIB_FRONTEND_OPENMP_OPENMP_H
