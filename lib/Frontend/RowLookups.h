//===- RowLookups.h - Scheduled code looks up its rows --------------------===//

#ifndef NU_LIB_FRONTEND_ROWLOOKUPS_H
#define NU_LIB_FRONTEND_ROWLOOKUPS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::nu::raising {

/// The arguments of a raised function that are tables, with their strides.
using RowTables = SmallVector<std::pair<Value, int64_t>>;
RowTables findRowTables(func::FuncOp function);

/// Makes each access to an array in `tables` load the pointer to its row.
void lookUpRows(func::FuncOp function, const RowTables &tables);

/// Declares what the guards in `module` call.
void declareRowCheck(ModuleOp module);

} // namespace mlir::nu::raising

#endif // NU_LIB_FRONTEND_ROWLOOKUPS_H
