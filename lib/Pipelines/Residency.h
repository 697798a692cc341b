//===- Residency.h - Host code that may meet resident buffers -------------===//
//
// A resident buffer stays on the device when a nest ends. Offloaded code knows
// this; all other code needs a write-back in front of it.
//
//===----------------------------------------------------------------------===//

#ifndef NU_LIB_PIPELINES_RESIDENCY_H
#define NU_LIB_PIPELINES_RESIDENCY_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::nu {

/// Runs `schedule`, and then has resident buffers return before the loads and
/// stores of views and memrefs that it has left on the host.
LogicalResult protectHostAccesses(ModuleOp module,
                                  function_ref<LogicalResult()> schedule);

} // namespace mlir::nu

#endif // NU_LIB_PIPELINES_RESIDENCY_H
