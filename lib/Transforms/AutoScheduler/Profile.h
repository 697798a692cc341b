//===- Profile.h - What a leaf costs under each choice of loops -----------===//

#ifndef NU_LIB_TRANSFORMS_AUTOSCHEDULER_PROFILE_H
#define NU_LIB_TRANSFORMS_AUTOSCHEDULER_PROFILE_H

#include "Nu/Analysis/Machine.h"
#include "Nu/Analysis/Schedule.h"

namespace mlir::nu {

/// LLVM unrolls a loop that is known to be this short.
constexpr int64_t maxUnrolledTrips = 8;

/// How an access moves from one iteration of a loop to the next.
enum class Motion : uint8_t {
  Still,
  Contiguous,
  Interleaved,
  Strided,
  Unknown
};

/// A leaf without lanes, as the cost model sees it. Loops are named by their
/// ids, so a profile outlives interchanges.
class Profile {
public:
  /// `trips` has a count for each of its levels.
  Profile(const Leaf &leaf, ArrayRef<int64_t> trips, const Machine &machine);

  const Statement &getStatement() const { return placed; }
  ArrayRef<Access> getAccesses() const { return placed.accesses; }
  ArrayRef<LoopId> getLoops(unsigned firstLevel = 0) const {
    return ArrayRef(loops).drop_front(firstLevel);
  }
  /// How many of the statement's widest values fill a vector register.
  int64_t getLanes() const { return lanes; }
  int64_t getTrips(LoopId loop) const;
  /// The iterations of the loops from `firstLevel` inwards.
  double getIterations(unsigned firstLevel) const;

  Motion getMotion(const Access &access, LoopId loop) const;
  /// The loops from `firstLevel` inwards whose iterations all write the same
  /// cells.
  SmallVector<LoopId> getReductions(unsigned firstLevel) const;
  /// Whether `access` is a read that moves along `loop`, and that each
  /// iteration of `reuser` repeats.
  bool isReused(const Access &access, LoopId loop, LoopId reuser) const;
  /// Whether the leaf only walks along arrays, from `firstLevel` inwards.
  bool isStreaming(unsigned firstLevel) const;

  /// Cycles for an iteration in the lanes of `loop`, where the loops from
  /// `firstLevel` inwards may be reordered.
  double getVectorCycles(LoopId loop, unsigned firstLevel) const;
  /// Cycles for an iteration as LLVM would compile it, given whether the
  /// innermost loop carries a dependence.
  double getScalarCycles(bool isCarried) const;
  /// Scalar loads and arithmetic overlap more than vector ones do.
  static constexpr double scalarShare = 0.75;

private:
  double getAccessCycles(const Access &access, LoopId loop,
                         unsigned firstLevel) const;
  double getStridedCycles(const Access &access, LoopId loop,
                          unsigned firstLevel, bool isInSum) const;

  Statement placed;
  SmallVector<LoopId> loops;
  SmallVector<int64_t> trips;
  /// For each access, its motion at each level.
  SmallVector<SmallVector<Motion, 8>> motions;
  int64_t lanes;
};

} // namespace mlir::nu

#endif // NU_LIB_TRANSFORMS_AUTOSCHEDULER_PROFILE_H
