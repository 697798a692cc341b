//===- Counting.h - A loop's variables as functions of its iteration ------===//

#ifndef NU_LIB_FRONTEND_LANES_COUNTING_H
#define NU_LIB_FRONTEND_LANES_COUNTING_H

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

namespace llvm::nu::lanes {

/// Computes in the preheader, in 64 bits, how often `loop` gets past the test
/// in its header. Null if that is unknown. Other exits and calls are ignored.
Value *emitTripCount(Loop &loop, SCEVExpander &expander, AAResults &aliases);

/// A value that is `start` plus `step` for each iteration.
struct Induction {
  /// `start` and `step` are 64-bit stand-ins for those of `value`.
  Value *emit(IRBuilder<> &builder, Value *start, Value *step,
              Value *iteration) const;

  Instruction *value;
  Value *start, *step;
  /// What holds for all the iterations that are counted.
  bool fitsSigned = false, isPositive = false;
};

struct Counting {
  /// Zero if a narrow subscript would wrap.
  Value *count;
  uint64_t limit = UINT64_MAX;
  SmallVector<Induction> inductions;
  /// The other variables that one iteration hands to the next.
  SmallVector<PHINode *> carried;
  /// Whether some are only read after the loop.
  bool hasLastValues = false;
};

/// The code that counts a loop. Unless it is kept, it leaves no trace.
class CountingDraft {
public:
  CountingDraft(Loop &loop, LoopInfo &loops, DominatorTree &dominators,
                TargetLibraryInfo &library);
  ~CountingDraft();

  /// Emits into the preheader. Nothing if the count is unknown.
  std::optional<Counting> emit(AAResults &aliases);
  void keep() { isKept = true; }

private:
  Loop &loop;
  AssumptionCache assumptions;
  ScalarEvolution evolution;
  SCEVExpander expander;
  /// What came before the preheader's terminator, if anything.
  Instruction *lastOld;
  bool isKept = false;
};

/// Runs `change` on the loops inside `loop`. Counting those may give `loop` new
/// counters, which join `counting`.
void keepCounting(Loop &loop, Counting &counting, function_ref<void()> change);

/// `expression` with divisors of at least one, so that it can be computed
/// anywhere.
const SCEV *protectDivisions(const SCEV *expression,
                             ScalarEvolution &evolution);

/// Whether the address of an access is computed from `value`, by arithmetic.
bool reachesAddress(Value &value);

} // namespace llvm::nu::lanes

#endif // NU_LIB_FRONTEND_LANES_COUNTING_H
