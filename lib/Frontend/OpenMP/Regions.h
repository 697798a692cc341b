//===- Regions.h - What the host compilers make of OpenMP -----------------===//

#ifndef NU_LIB_FRONTEND_OPENMP_REGIONS_H
#define NU_LIB_FRONTEND_OPENMP_REGIONS_H

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Instructions.h"

namespace llvm::nu {

/// Operands of a fork. The region's first two parameters are the runtime's, and
/// the captures follow.
constexpr unsigned regionOperand = 2, firstCapture = 3;

/// The runtime's number for one block of iterations for each thread.
constexpr unsigned staticBlocks = 34;

/// Ends the name of a function that runs a loop without its directives.
constexpr StringLiteral wholeSuffix = ".whole";

/// Whether `value` calls a function whose name starts with `prefix`.
bool calls(const Value *value, StringRef prefix);

inline bool isFork(const Value *value) {
  return calls(value, "__kmpc_fork_call");
}

/// Whether `inst` asks for the bounds of a thread's share.
bool dealsShares(const Instruction &inst);

/// Whether `function` holds the code of a parallel region.
bool isRegion(const Function &function);

/// Whether `pointer` is only used to load from, and perhaps to store to, here
/// and in regions.
bool onlyAccesses(const Value &pointer, bool mayWrite);

/// Gives the `copy` of a region its own copy of each scalar that nothing
/// changes while it runs. Otherwise any store might seem to.
void copyCaptures(Function &copy, const Function &original);

/// Whether a thread of `region` could tell from its private variables which
/// iterations and which `single` blocks it has run.
bool keepsStateOfThread(Function &region);

/// Gives flang's OpenMP loops the variables and the flags of its other loops.
void tidyFortran(Function &function);

/// Splits `loop`, which counts through the elements of a rectangle, into loops
/// over rows and columns. Both get the hints of `loop`.
bool uncollapse(Loop &loop, FunctionAnalysisManager &manager);

/// On the divisions that give the variables of collapsed loops. Their operands
/// are not negative.
constexpr StringLiteral collapseTag = "nu.collapse";

/// On the loads of what the runtime says of a share.
constexpr StringLiteral shareTag = "nu.share";

constexpr StringLiteral smallChunkHint = "nu.loop.small_chunk";

} // namespace llvm::nu

#endif // NU_LIB_FRONTEND_OPENMP_REGIONS_H
