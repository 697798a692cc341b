//===- Conflicts.h - The cheap test of independence -----------------------===//
//
// The compiler only lists which accesses might meet, in time that is quadratic
// in their kinds. The run, which knows every address and stride, decides.
//
//===----------------------------------------------------------------------===//

#ifndef NU_LIB_FRONTEND_LANES_CONFLICTS_H
#define NU_LIB_FRONTEND_LANES_CONFLICTS_H

#include "LaneModel.h"

#include "Iterations.h"

namespace llvm::nu::lanes {

/// Accesses that differ by constants only. A `Touch` describes it to the run.
struct Footprint {
  Value *base;
  /// One of them, which has no `sweep` if they are all irregular.
  const Access *model;
  /// The offsets of the first byte, and of the one after the last.
  int64_t low, high;
  bool isWritten;
  SmallVector<const Access *, 4> accesses;
};

struct Conflicts {
  /// Those of an array are adjacent.
  SmallVector<Footprint> footprints;
  SmallVector<TouchTest> tests;
  /// Those that the user's promise makes needless, unless the team is one
  /// thread.
  SmallVector<TouchTest> loneTests;
  /// Irregular accesses that must stay clear of other arrays, with their
  /// footprints. Each is checked as it is reached.
  SmallVector<std::pair<const Access *, unsigned>> fenced;
  /// Stores that come before the lanes may give up. Some can move to the end of
  /// the iteration, and are listed last to first. The others are taken back.
  SmallVector<Instruction *> deferred;
  SmallPtrSet<Instruction *, 8> undone;
  /// Of the tests, in cycles.
  int64_t getEffort() const {
    constexpr int64_t cyclesPerProbe = 5000;
    return 25 * footprints.size() + 6 * tests.size() +
           probesMemory * cyclesPerProbe;
  }
  /// Whether no test could take the place of the promise.
  bool usesPromise = false;
  /// Whether some memory must be shown to exist, which takes system calls.
  bool probesMemory = false;
};

/// What must hold for the iterations to run side by side. Nothing if no test
/// could show it.
std::optional<Conflicts> findConflicts(const LaneModel &model);

} // namespace llvm::nu::lanes

#endif // NU_LIB_FRONTEND_LANES_CONFLICTS_H
