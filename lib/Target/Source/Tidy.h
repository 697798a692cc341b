//===- Tidy.h - Passes that make a function read as if written ------------===//
//
// They run in this order.
//
//===----------------------------------------------------------------------===//

#ifndef NU_LIB_TARGET_SOURCE_TIDY_H
#define NU_LIB_TARGET_SOURCE_TIDY_H

#include "Expressions.h"

namespace mlir::nu::source {

/// Drops jumps to where control goes anyway, and turns others into `break` and
/// `continue`.
void tidyJumps(Function &function);

/// Removes the variables that nothing needs.
void removeDeadCode(Function &function);

/// Takes a vector that has just been loaded or stored from its temporary.
void reuseVectors(Function &function);

/// Replaces temporaries that are used once by their values.
void inlineTemporaries(Function &function, Expressions &exprs);

/// Lets a local vector take any values in the lanes that its mask leaves out.
void dropBlends(Function &function);

/// Turns the assignments to all lanes into loops, as few as keep their meaning.
void formLaneLoops(Function &function, Expressions &exprs);

/// Gives loops their test, and makes counted loops of those that count.
void recognizeLoops(Function &function, Expressions &exprs);

/// Declares each variable in the innermost list that holds all its uses.
void placeDeclarations(Function &function, Expressions &exprs);

/// Marks the products that a compiler might fuse against its flags.
void protectProducts(Program &program, Expressions &exprs);

/// How often `list` names each variable.
DenseMap<const Variable *, unsigned> countMentions(const Statements &list);

} // namespace mlir::nu::source

#endif // NU_LIB_TARGET_SOURCE_TIDY_H
