//===- Fortran.h - What sets flang's output apart from clang's ------------===//

#ifndef NU_LIB_FRONTEND_FORTRAN_FORTRAN_H
#define NU_LIB_FRONTEND_FORTRAN_FORTRAN_H

#include "../Temporaries.h"

#include "Nu/Frontend/Message.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"

namespace llvm::nu {

bool isFortran(const Module &module);

/// Whether flang was given `-fwrapv`.
bool wrapsIntegers();

/// Names the user's source in `module`, in place of flang's placeholder and of
/// nu-fc's copy, and turns the calls of FortranMarkers.h into plain markers.
void adoptFortranModule(Module &module);

/// The path of `file` from the current folder. flang's name for it may be only
/// the last part.
std::string getFortranPath(const DIFile &file);

/// Shows a message as flang would, which has no way to place those of a pass.
void printFortranMessage(const Message &message);

/// flang's alias tags tell apart the arguments of one call. In the code that
/// was inlined into `function`, this keeps only what holds from one call to the
/// next.
void weakenInlinedTags(Function &function, StringRef name);

/// flang counts down the iterations of a loop beside its variable. This makes
/// each loop compare the variable with its last value, as C would.
void rewriteDoLoops(Function &function);

/// Whether `inst` calls flang's library for `mod` or `modulo` of reals.
bool isRemainder(const Instruction &inst);
/// Has the loops of `function` compute those themselves, in all usual cases.
void expandRemainders(Function &function);

/// Whether `inst` calls flang's library to copy one record or a few numbers.
bool isSmallAssignment(const Instruction &inst);
enum class AssignmentsOf : uint8_t { SmallThings, AllRecords };
/// Replaces such calls with loads and stores.
void expandAssignments(Function &function, AssignmentsOf kind);

/// Does both of those, and resolves the descriptors that inlining has left.
void expandLibraryCalls(Function &function);

/// Whether `counter` is that of a loop that flang made for an array expression.
bool countsElements(const Value &counter);
inline bool isArrayExpression(const Loop &loop) {
  return any_of(loop.getHeader()->phis(), countsElements);
}

/// Whether `branch` chooses between flang's copies of a loop for contiguous
/// arrays, on its first edge, and for any.
bool choosesByStride(const BranchInst &branch, const LoopInfo &loops);

/// Whether `loop` is flang's copy for arrays that are not contiguous.
bool isStridedCopy(const Loop &loop, const LoopInfo &loops);

} // namespace llvm::nu

#endif // NU_LIB_FRONTEND_FORTRAN_FORTRAN_H
