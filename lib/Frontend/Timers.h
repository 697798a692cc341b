//===- Timers.h - The program times its own nests -------------------------===//

#ifndef NU_LIB_FRONTEND_TIMERS_H
#define NU_LIB_FRONTEND_TIMERS_H

#include "llvm/Analysis/LoopInfo.h"

namespace llvm::nu {

/// The blocks around a run of nests, which stay there if it is replaced.
struct TimedCode {
  TimedCode(ArrayRef<Loop *> run, std::string name);

  std::string name;
  Loop *first;
  BasicBlock *before;
  SmallVector<BasicBlock *> after;
};

/// Has the program add up the time in each, and save it as it ends.
void insertTimers(ArrayRef<TimedCode> codes);

} // namespace llvm::nu

#endif // NU_LIB_FRONTEND_TIMERS_H
