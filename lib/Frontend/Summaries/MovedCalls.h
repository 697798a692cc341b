//===- MovedCalls.h - Calls between nests that wait until after them ------===//
//
// Nests with a call between them can be fused if the call may just as well come
// after them all. Whether it may is a question for the guard. If that fails,
// everything runs in its place, each nest optimised alone.
//
//===----------------------------------------------------------------------===//

#ifndef NU_LIB_FRONTEND_SUMMARIES_MOVEDCALLS_H
#define NU_LIB_FRONTEND_SUMMARIES_MOVEDCALLS_H

#include "../Preamble.h"
#include "Summaries.h"

namespace llvm::nu {

/// The nests at the front of `siblings` that have only calls with summaries and
/// plain code between them, if there is such a call. Else none.
ArrayRef<Loop *> findRunAcrossCalls(PreparedFunction &function,
                                    ArrayRef<Loop *> siblings,
                                    Summaries &summaries,
                                    function_ref<bool(Loop &)> canRaise);

/// Fills `candidate.moved` with the calls between its nests, and with what
/// belongs to them: their results' users, and the stores of their arguments.
std::optional<Obstacle> findMovedCode(Candidate &candidate);

/// Has the preamble list what the moved code touches, and returns the runtime's
/// `Effects`. Null if it cannot, or cannot repeat that code after the nests.
Value *listMovedEffects(Candidate &candidate, Preamble &preamble);

/// For the report.
std::string describeMove(Candidate &candidate);

/// Repeats the moved code before `end`, which may then be in another block.
/// Returns the copy of each instruction.
DenseMap<Value *, Value *>
repeatMovedCode(Candidate &candidate, Preamble &preamble, Instruction &end);

} // namespace llvm::nu

#endif // NU_LIB_FRONTEND_SUMMARIES_MOVEDCALLS_H
