//===- Steps.h - The steps of nu-import-loops -----------------------------===//

#ifndef NU_LIB_CONVERSION_IMPORTLOOPS_STEPS_H
#define NU_LIB_CONVERSION_IMPORTLOOPS_STEPS_H

#include "Nu/Conversion/Passes.h"

namespace mlir::nu {

inline bool isLoop(Operation *op) { return isa<DoOp, LoopLikeOpInterface>(op); }

bool isInLoop(Operation *op);

/// Whether `op` is a loop or holds one.
bool hasLoop(Operation *op);

/// The name that `loc` carries, or else `otherwise`.
std::string getNameOr(Location loc, const Twine &otherwise);

/// Inlines the small functions that loops call, and turns their calls of the C
/// math library into `nu.libm`.
void importCalls(FunctionOpInterface function, SymbolTableCollection &symbols);

/// Turns `scf.for` into `nu.do`, unless it compares without sign or carries
/// something other than numbers.
void importLoops(FunctionOpInterface function);

/// The memref that each imported view shows.
using ViewSources = DenseMap<ViewOp, Value>;

/// Turns loads and stores of strided memrefs into those of locals and views,
/// and defines each view as early as it can be.
ViewSources importMemRefs(FunctionOpInterface function);

/// Tests once, at the start, the `nu.require`s of a function that has
/// `nu.otherwise`. Gives loops versions in which `llvm.intr.expect` is true.
LogicalResult hoistChecks(FunctionOpInterface function);

/// Wraps each run of nests that the model understands in a `nu.region`.
void formRegions(FunctionOpInterface function);

/// Marks the imported views that overlap no other in any region.
void markNoAlias(FunctionOpInterface function, const ViewSources &sources);

} // namespace mlir::nu

#endif // NU_LIB_CONVERSION_IMPORTLOOPS_STEPS_H
