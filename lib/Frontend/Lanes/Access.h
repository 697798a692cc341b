//===- Access.h - How an address moves with a loop ------------------------===//

#ifndef NU_LIB_FRONTEND_LANES_ACCESS_H
#define NU_LIB_FRONTEND_LANES_ACCESS_H

#include "Divergence.h"

namespace llvm::nu::lanes {

/// An address that is `start + offset`, plus a multiple of the access's stride,
/// plus a multiple of each inner loop's step. The loop changes none of these.
struct Sweep {
  static constexpr unsigned maxLoops = 3;

  const SCEV *start;
  int64_t offset;
  /// Each step, with its largest multiple.
  SmallVector<std::pair<const SCEV *, const SCEV *>, maxLoops> loops;
};

/// A load, a store or an atomic update.
struct Access {
  Access(Instruction &inst, ScalarEvolution &evolution);

  /// Finds `stride` and `sweep`.
  void analyze(Loop &loop, ScalarEvolution &evolution,
               const Divergence &divergence);

  Use &getPointer() const;
  Type *getType() const;
  int64_t getBytes() const;
  bool isWrite() const { return !isa<LoadInst>(inst); }
  std::optional<int64_t> getConstantStride() const;
  bool isStill() const { return getConstantStride() == 0; }
  bool isContiguous() const { return getConstantStride() == getBytes(); }

  Instruction *inst;
  const SCEV *address;
  /// The bytes from one iteration to the next. Null if they are irregular.
  const SCEV *stride = nullptr;
  std::optional<Sweep> sweep;
};

inline bool isAccess(const Instruction &inst) {
  return isa<LoadInst, StoreInst, AtomicRMWInst>(inst);
}

/// `address` without its constant term, and that term.
std::pair<const SCEV *, int64_t> splitOffset(const SCEV *address,
                                             ScalarEvolution &evolution);

/// A bound on the back edges that `inner` takes, the same throughout `loop`, or
/// null.
const SCEV *findLastIteration(const Loop &inner, const Loop &loop,
                              ScalarEvolution &evolution);

} // namespace llvm::nu::lanes

#endif // NU_LIB_FRONTEND_LANES_ACCESS_H
