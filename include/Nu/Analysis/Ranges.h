//===- Ranges.h - How few bits integer arithmetic needs -------------------===//
//
// C computes on bytes and shorts in `int`. The ranges of the values tell where
// narrower lanes give the same results.
//
//===----------------------------------------------------------------------===//

#ifndef NU_ANALYSIS_RANGES_H
#define NU_ANALYSIS_RANGES_H

#include "mlir/Interfaces/InferIntRangeInterface.h"

namespace mlir::nu {

/// A type that holds the integer operands and the result of an operation.
struct Narrowing {
  unsigned width;
  /// If not, no value is negative.
  bool isSigned;
};

class Ranges {
public:
  /// The narrowest of 8 and 16 bits in which `op` can work, if that is narrower
  /// than it is.
  std::optional<Narrowing> findNarrowing(Operation *op);
  /// The same for holding an integer.
  std::optional<Narrowing> findNarrowing(ValueRange values);

private:
  ConstantIntRanges get(Value value, unsigned depth = 0);

  DenseMap<Value, ConstantIntRanges> known;
};

} // namespace mlir::nu

#endif // NU_ANALYSIS_RANGES_H
