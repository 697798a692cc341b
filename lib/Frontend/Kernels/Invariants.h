//===- Invariants.h - A kernel's values that the host can compute ---------===//

#ifndef NU_LIB_FRONTEND_KERNELS_INVARIANTS_H
#define NU_LIB_FRONTEND_KERNELS_INVARIANTS_H

#include "Kernel.h"

namespace llvm::nu {

/// Repeats before a launch what is the same in all its work-items.
class Invariants {
public:
  /// `isFixed` tells whether what a load reads stays the same during the
  /// launch.
  Invariants(Kernel &kernel, std::function<bool(LoadInst &)> isFixed)
      : kernel(kernel), isFixed(std::move(isFixed)) {}

  bool contains(Value *value, unsigned depth = 0);
  /// The host's copy of a value that this contains.
  Value *getOnHost(Value *value);

private:
  Value *repeatLoad(LoadInst &load);

  Kernel &kernel;
  std::function<bool(LoadInst &)> isFixed;
  DenseMap<Instruction *, bool> known;
  DenseMap<Instruction *, Value *> copies;
};

} // namespace llvm::nu

#endif // NU_LIB_FRONTEND_KERNELS_INVARIANTS_H
