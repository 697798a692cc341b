//===- Facts.h - Which code an assumption is about ------------------------===//

#ifndef NU_FRONTEND_FACTS_H
#define NU_FRONTEND_FACTS_H

#include "DirectedLoops.h"

namespace llvm::nu {

/// Whether both spell the same expression, whenever each is evaluated. A marker
/// loads a global or a field for itself, and the loop loads it again.
bool isSameExpression(Value *lhs, Value *rhs);

/// The position of the array of `assumption` from which `pointer` is computed.
/// For `nonnegative`, that may be a table which holds the pointer to its row.
std::optional<unsigned> findArray(Value *pointer, const Directive &assumption);

/// The functions that any loop assumes to be pure.
SmallPtrSet<Value *, 4> findPureFunctions(const LoopInfo &loops,
                                          const DirectedLoops &directed);

/// Makes `isAssumedPure` true of the calls that `assume(pure(f))` covers.
void markPureCalls(Function &function);
void assumePure(CallBase &call);
bool isAssumedPure(const CallBase &call);

/// Makes the loops abort the program where they break an assumption.
void insertChecks(const LoopInfo &loops, const DirectedLoops &directed);

} // namespace llvm::nu

#endif // NU_FRONTEND_FACTS_H
