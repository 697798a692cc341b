//===- Bailouts.h - Branches that end the program or throw ----------------===//

#ifndef NU_LIB_FRONTEND_BAILOUTS_H
#define NU_LIB_FRONTEND_BAILOUTS_H

#include "llvm/Analysis/LoopInfo.h"

namespace llvm::nu {

/// The edges that `assert`, `at()` and `stop` add to loops. While they are cut,
/// the loops have their usual exit only. A raised nest requires that none would
/// be taken, so the original loops run whenever one is.
class Bailouts {
public:
  struct Bailout {
    Value *condition;
    /// The value of the condition with which the loop goes on.
    bool goesOnIf;
    BasicBlock *target;
    MDNode *weights;
  };

  /// The function is not valid again until `restore`.
  void cut(const LoopInfo &loops);
  void restore();

  /// What was cut from the end of `block`, or null.
  const Bailout *find(BasicBlock *block) const {
    const auto *found = edges.find(block);
    return found == edges.end() ? nullptr : &found->second;
  }

private:
  void spareWaysToLoops(const LoopInfo &loops);

  MapVector<BasicBlock *, Bailout> edges;
};

/// Whether all ways from `block` soon end the program or throw.
bool isDoomed(const BasicBlock *block);

/// Whether control that is at `from` comes to `to` before any loop around `to`
/// goes on or ends. Post-dominance would not tell in a loop without an exit.
bool alwaysReaches(const BasicBlock *from, const BasicBlock *to,
                   const LoopInfo &loops);

} // namespace llvm::nu

#endif // NU_LIB_FRONTEND_BAILOUTS_H
