//===- RowTables.h - Arrays that have a pointer for each row --------------===//
//
// The front end raises `double **a` as an array of two dimensions, which is
// scheduled like any other. The guard checks that its rows lie apart, and the
// front end has the scheduled code look each row up.
//
//===----------------------------------------------------------------------===//

#ifndef NU_DIALECT_ROWTABLES_H
#define NU_DIALECT_ROWTABLES_H

#include "Nu/Dialect/NuOps.h"

namespace mlir::nu {

/// On a `nu.view` whose base is a table of pointers: the bytes from one to the
/// next. The first subscript chooses the pointer, and has a stride of zero.
constexpr StringLiteral rowTableAttrName = "nu.row_table";

/// The stride that the model gives the rows. Nothing lies at this distance.
constexpr int64_t nominalRowBytes = int64_t{315} << 20;

/// The runtime's function that the guard calls.
constexpr StringLiteral rowCheckName = "__nu_rows_are_apart";

/// The bytes between the pointers at `base`, or 0 if it is no table.
inline int64_t getRowTableStride(Value base) {
  for (Operation *user : base.getUsers())
    if (auto stride = user->getAttrOfType<IntegerAttr>(rowTableAttrName))
      return stride.getInt();
  return 0;
}

} // namespace mlir::nu

#endif // NU_DIALECT_ROWTABLES_H
