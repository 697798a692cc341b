//===- Narrowing.h - Integer vectors in cheaper types ---------------------===//

#ifndef NU_LIB_TRANSFORMS_GENERATOR_NARROWING_H
#define NU_LIB_TRANSFORMS_GENERATOR_NARROWING_H

#include "Nu/Analysis/Ranges.h"

#include "mlir/IR/Builders.h"

namespace mlir::nu {

/// The result of `op` for the vectors `operands`, computed in a narrower type.
/// LLVM removes the conversions between one such operation and the next.
Value emitNarrowed(ImplicitLocOpBuilder &builder, Operation *op,
                   ValueRange operands, Narrowing narrowing);

/// The same for a quotient or remainder that `dividesInReals`.
Value emitDivisionInReals(ImplicitLocOpBuilder &builder, Operation *op,
                          Value dividend, Value divisor);

} // namespace mlir::nu

#endif // NU_LIB_TRANSFORMS_GENERATOR_NARROWING_H
