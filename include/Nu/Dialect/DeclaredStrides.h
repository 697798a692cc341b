//===- DeclaredStrides.h - An array's shape in the source -----------------===//

#ifndef NU_DIALECT_DECLAREDSTRIDES_H
#define NU_DIALECT_DECLAREDSTRIDES_H

#include "llvm/ADT/StringRef.h"

namespace mlir::nu {

/// On a `nu.view` whose offset hides constant subscripts: the strides of all
/// the array's dimensions, in bytes. They decide nothing but messages
/// and guesses.
constexpr llvm::StringLiteral declaredStridesAttrName = "nu.declared_strides";

/// On a `nu.view` of a Fortran array: the subscripts of the element at its
/// base, in Fortran's order. Messages then write `a(i, j)`.
constexpr llvm::StringLiteral lowerBoundsAttrName = "nu.lower_bounds";

/// Marks an argument of a raised function that is the length of a dimension of
/// a Fortran array.
constexpr llvm::StringLiteral extentAttrName = "nu.extent";

} // namespace mlir::nu

#endif // NU_DIALECT_DECLAREDSTRIDES_H
