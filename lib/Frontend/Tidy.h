//===- Tidy.h - Clears away what abstractions leave in loops --------------===//
//
// The host's own passes would do most of this, but would also rotate loops and
// carry elements from one iteration to the next.
//
//===----------------------------------------------------------------------===//

#ifndef NU_LIB_FRONTEND_TIDY_H
#define NU_LIB_FRONTEND_TIDY_H

#include "llvm/Analysis/AliasAnalysis.h"

namespace llvm::nu {

/// Erases the variables that are only written, such as what is left of a copied
/// descriptor, and the saves of a stack that does not grow.
void eraseIdleStorage(Function &function);

/// Turns `*(c ? &x : &y)`, which is what `std::min` comes to, into `c ? x : y`
/// where both have just been read. Returns whether it found any.
bool selectLoadedValues(Function &function);

/// Unrolls the loops of up to four iterations that the user did not write in
/// place: those of array expressions and of inlined functions. A vector of
/// three coordinates then becomes three variables. Returns whether there were
/// any.
bool unrollSmallVectors(Function &function, FunctionAnalysisManager &manager);

/// Keeps in a register each loop's counter that is a global, or whose address
/// is taken elsewhere.
void promoteCounters(Function &function, AAResults &aliases);

/// Makes one value of a field that is read both before a loop and later, so
/// that an array does not seem to be two.
void reuseFields(Function &function, AAResults &aliases);

} // namespace llvm::nu

#endif // NU_LIB_FRONTEND_TIDY_H
