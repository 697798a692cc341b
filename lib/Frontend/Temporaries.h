//===- Temporaries.h - Arrays that live within one iteration --------------===//
//
// An iteration may get its scratch from `malloc`, `new[]`, a `std::vector`, an
// array of variable length or `allocate`, and flang makes some for right-hand
// sides. Raised code has a local array instead, for which the generator finds
// storage once for each thread. The original loops keep their allocations.
//
//===----------------------------------------------------------------------===//

#ifndef NU_LIB_FRONTEND_TEMPORARIES_H
#define NU_LIB_FRONTEND_TEMPORARIES_H

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"

namespace llvm::nu {

/// Whether `call` allocates or frees, in a way that a compiler may leave out.
bool isAllocatorCall(const CallBase &call);

/// Where a loop allocates, clears away what hides the pointer: the destructors
/// that unwinding calls, and descriptors. Returns whether it changed anything.
bool exposeTemporaries(Function &function);

/// Marks the allocations whose arrays an iteration only subscripts, and what
/// releases them. Bailouts must have been cut.
void markTemporaries(const LoopInfo &loops, const DominatorTree &dominators);

/// Whether `value` is so marked.
bool isTemporary(const Value &value);

/// All that is done with a temporary.
struct TemporaryUses {
  /// The type of its first load or store. The others have that size.
  Type *element = nullptr;
  /// The last block that comes before them all.
  BasicBlock *home = nullptr;
};
std::optional<TemporaryUses> findUses(Instruction &allocation,
                                      const LoopInfo &loops,
                                      const DominatorTree &dominators);

/// The temporary that `pointer` points into unless it is null; or null.
Instruction *findTemporary(Value *pointer);

/// The pointer that `value` compares with null, or null.
Value *findNullTested(Value *value);

} // namespace llvm::nu

#endif // NU_LIB_FRONTEND_TEMPORARIES_H
