//===- KernelOps.h - Explicit kernels -------------------------------------===//

#ifndef NU_DIALECT_KERNELOPS_H
#define NU_DIALECT_KERNELOPS_H

#include "Nu/Dialect/Atomics.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

#define GET_OP_CLASSES
#include "Nu/Dialect/KernelOps.h.inc"

#endif // NU_DIALECT_KERNELOPS_H
