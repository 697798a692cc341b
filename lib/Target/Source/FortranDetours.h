//===- FortranDetours.h - Ways around what Fortran lacks ------------------===//

#ifndef NU_LIB_TARGET_SOURCE_FORTRANDETOURS_H
#define NU_LIB_TARGET_SOURCE_FORTRANDETOURS_H

#include "Expressions.h"

namespace mlir::nu::source::fortran {

/// No variable of Fortran can start with an address. So each public function
/// first has the addresses put into the constants that hold some. Fails after
/// an error, if a global that is not constant or not private holds any.
LogicalResult setAddressesOnEntry(Program &program, Expressions &exprs);

/// Fortran cannot declare a variable without defining it, but it can declare a
/// procedure. So each function takes the address of another file's variable as
/// that of a procedure, and reaches the cells through a pointer.
void reachExternalVariables(Program &program, Expressions &exprs);

/// Gives a variadic function as many more integer parameters as its longest
/// call needs. Linux passes those alike on x86-64 and AArch64. Fails after an
/// error if a call has reals there, since x86-64 wants to be told of them.
LogicalResult fixArguments(Function &variadic, Program &program,
                           Expressions &exprs);

} // namespace mlir::nu::source::fortran

#endif // NU_LIB_TARGET_SOURCE_FORTRANDETOURS_H
