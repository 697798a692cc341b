//===- PreparedFunction.h - A function's copy, made ready to raise --------===//

#ifndef NU_FRONTEND_PREPAREDFUNCTION_H
#define NU_FRONTEND_PREPAREDFUNCTION_H

#include "Bailouts.h"
#include "DirectedLoops.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/BasicAliasAnalysis.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/TypeBasedAliasAnalysis.h"
#include "llvm/IR/Dominators.h"

namespace llvm::nu {

class Summaries;

/// Which of the changes in Reshape.h are made. A device follows swapped
/// pointers by itself.
enum class Reshaping : uint8_t { None, ForDevice, ForHost };

/// A copy of a function in which variables are SSA values, small functions that
/// loops call are inlined, and loops are in simplified and closed form but not
/// rotated. The copy is discarded unless it replaces the original.
class PreparedFunction {
public:
  /// A copy that `dropsProbes` must not replace the original.
  PreparedFunction(Function &original, FunctionAnalysisManager &manager,
                   bool dropsProbes, Reshaping reshaping = Reshaping::None);
  ~PreparedFunction();

  /// Gives the original function the body of the copy, whose bailouts must have
  /// been restored.
  void replaceOriginal();

  /// Cuts the bailouts, and brings the dominator tree up to date.
  void recomputeDominance();

  Function &original;
  Function &copy;
  DominatorTree dominators;
  LoopInfo loops;
  Bailouts bailouts;
  DirectedLoops directed;
  AAResults aliases;
  FunctionAnalysisManager &manager;
  /// What is known of its callees, if anything.
  Summaries *summaries = nullptr;

private:
  void normalizeLoops();
  void hoistFromHeader(Loop &loop);

  AssumptionCache assumptions;
  // Scoped metadata is left out, since it does not hold across iterations.
  BasicAAResult basicAliases;
  TypeBasedAAResult typeAliases{/*UsingTypeSanitizer=*/false};
};

/// Whether the target of `function` has a fused multiply-add.
bool hasFusedMultiplyAdd(const Function &function);

} // namespace llvm::nu

#endif // NU_FRONTEND_PREPAREDFUNCTION_H
