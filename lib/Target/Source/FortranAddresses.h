//===- FortranAddresses.h - Globals that start with addresses -------------===//

#ifndef NU_LIB_TARGET_SOURCE_FORTRANADDRESSES_H
#define NU_LIB_TARGET_SOURCE_FORTRANADDRESSES_H

#include "Expressions.h"

namespace mlir::nu::source::fortran {

/// No variable of Fortran can start with an address. So each public function
/// first has the addresses put into the constants that hold some. Fails after
/// an error, if a global that is not constant or not private holds any.
LogicalResult setAddressesOnEntry(Program &program, Expressions &exprs);

} // namespace mlir::nu::source::fortran

#endif // NU_LIB_TARGET_SOURCE_FORTRANADDRESSES_H
