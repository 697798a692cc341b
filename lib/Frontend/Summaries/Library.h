//===- Library.h - What well-known functions touch ------------------------===//

#ifndef NU_LIB_FRONTEND_SUMMARIES_LIBRARY_H
#define NU_LIB_FRONTEND_SUMMARIES_LIBRARY_H

#include "llvm/IR/InstrTypes.h"

namespace llvm::nu {

/// Memory that a call reads or writes: `count` times `bytes` from `pointer`.
struct Touch {
  Value *pointer;
  bool isWrite;
  int64_t bytes;
  /// Null for one.
  Value *count = nullptr;
};

/// All that `call` touches of the program's memory, if it reads a clock, prints
/// numbers, or is a blocking call of MPI on a basic type.
std::optional<SmallVector<Touch, 3>> findLibraryTouches(const CallBase &call);

} // namespace llvm::nu

#endif // NU_LIB_FRONTEND_SUMMARIES_LIBRARY_H
