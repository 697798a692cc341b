//===- IndependentLoop.h - Threads and lanes without the model ------------===//
//
// The polyhedral model needs a nest that it can raise, within isl's budget. A
// loop of a thousand branchy lines is beyond it, but has a simple best order:
// one iteration in each lane, and ranges of them on threads. That only takes
// its iterations to be independent, and is done here on LLVM IR, so that the
// body may have any pointers and control flow.
//
//===----------------------------------------------------------------------===//

#ifndef NU_LIB_FRONTEND_LANES_INDEPENDENTLOOP_H
#define NU_LIB_FRONTEND_LANES_INDEPENDENTLOOP_H

#include "../Candidate.h"

#include "Nu/Analysis/Machine.h"

namespace llvm::nu {

/// What is about to be done to a loop.
struct LaneChoice {
  /// For the report: "vectorised 'i'; threads on 'i'".
  std::string description;
  /// Whether the loops inside are still worth optimising for themselves.
  bool leavesInnerLoops;
};

enum class LaneRequest : uint8_t {
  /// Lanes, threads or both, if they gain.
  AnyGain,
  /// Threads alone will not do.
  GainInLanes,
  /// As the first, but lanes if nothing seems to gain.
  Given
};

/// Puts a faster piece in front of `loop`, and has the loop do what that
/// leaves. Calls `announce` first, which may optimise the inner loops.
std::optional<Obstacle>
optimizeIndependentLoop(PreparedFunction &function, Loop &loop,
                        const mlir::nu::Machine &machine, LaneRequest request,
                        function_ref<void(const LaneChoice &)> announce);

/// Whether tests have asked for lanes wherever they are possible.
bool areLanesForced();

} // namespace llvm::nu

#endif // NU_LIB_FRONTEND_LANES_INDEPENDENTLOOP_H
