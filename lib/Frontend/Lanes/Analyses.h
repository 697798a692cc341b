//===- Analyses.h - LLVM's analyses of one function -----------------------===//

#ifndef NU_LIB_FRONTEND_LANES_ANALYSES_H
#define NU_LIB_FRONTEND_LANES_ANALYSES_H

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/BasicAliasAnalysis.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TypeBasedAliasAnalysis.h"

namespace llvm::nu::lanes {

/// Scoped alias metadata is left out, since it does not hold across iterations.
struct Analyses {
  Analyses(Function &function, TargetLibraryInfo &library)
      : dominators(function), postDominators(function), loops(dominators),
        assumptions(function),
        evolution(function, library, assumptions, dominators, loops),
        basicAliases(function.getDataLayout(), function, library, assumptions),
        aliases(library) {
    aliases.addAAResult(basicAliases);
    aliases.addAAResult(typeAliases);
  }

  DominatorTree dominators;
  PostDominatorTree postDominators;
  LoopInfo loops;
  AssumptionCache assumptions;
  ScalarEvolution evolution;
  BasicAAResult basicAliases;
  TypeBasedAAResult typeAliases{/*UsingTypeSanitizer=*/false};
  AAResults aliases;
};

} // namespace llvm::nu::lanes

#endif // NU_LIB_FRONTEND_LANES_ANALYSES_H
