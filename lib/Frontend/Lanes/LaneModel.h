//===- LaneModel.h - What running a loop in lanes would take --------------===//

#ifndef NU_LIB_FRONTEND_LANES_LANEMODEL_H
#define NU_LIB_FRONTEND_LANES_LANEMODEL_H

#include "../Candidate.h"
#include "Access.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

namespace llvm::nu::lanes {

/// What the user has said of a loop's iterations.
struct Promise {
  enum Kind : uint8_t {
    None,
    /// `omp for`: they do not conflict in memory that the team shares, unless
    /// the team is one thread.
    Team,
    /// `omp simd`: they do not conflict in lanes.
    Simd
  };
  bool covers(const Access &access) const {
    return kind != None && !threadValues.contains(access.getPointer());
  }

  Kind kind = None;
  /// The values that may differ from one thread of the team to the next.
  DenseSet<const Value *> threadValues;
};

/// The accesses that start from one pointer.
struct Array {
  enum Role : uint8_t {
    /// Lanes use it in place.
    Shared,
    /// It lives for one iteration, and each lane gets its own.
    Private,
    /// Every iteration writes the same cells. Each lane gets its own if a trial
    /// shows that none is read first.
    Scratch,
    /// Iterations may meet in it, and so take turns after the rest of the work.
    Ordered
  };
  bool isCopied() const { return role == Private || role == Scratch; }
  bool isWritten() const {
    return any_of(accesses, std::mem_fn(&Access::isWrite));
  }

  Role role = Shared;
  /// In the order of the lanes' code.
  SmallVector<Access, 4> accesses;
};

/// An analysis of one loop of a piece.
class LaneModel {
public:
  LaneModel(Loop &loop, Analyses &analyses, const Promise &promise);

  bool has(Array::Role role) const {
    return any_of(arrays,
                  [&](const auto &entry) { return entry.second.role == role; });
  }
  /// The instructions that vary whatever their operands do.
  SmallVector<Instruction *> getCopiedLoads() const;
  /// How many iterations fill a vector.
  unsigned getWidth(int64_t vectorBytes) const;

  Loop &loop;
  Analyses &analyses;
  const Promise &promise;
  Divergence divergence;
  MapVector<Value *, Array> arrays;
  /// What depends on earlier iterations, and so runs for one lane at a time.
  SetVector<Instruction *> ordered;
  /// The calls of `Piece::isExit`.
  SmallVector<Instruction *> exits;
  /// If there is one, the rest means nothing.
  std::optional<Obstacle> obstacle;

private:
  bool refuse(const Instruction &where, StringRef reason);
  bool findArrays();
  void analyzeAccesses();
  Array::Role chooseRole(const Array &array) const;
  bool findOrdered();
  bool canCopy(Value *base, const Array &array) const;
  bool canWiden(Instruction &inst) const;
};

} // namespace llvm::nu::lanes

#endif // NU_LIB_FRONTEND_LANES_LANEMODEL_H
