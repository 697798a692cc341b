//===- InPlace.h - One array as both input and output ---------------------===//
//
// Callers pass `add(n, x, y, x)`. The model takes input and output for two
// arrays, and that stays true if each cell is read for the last time before it
// is first written. Where both the source and the schedule have that order, the
// same code serves, and the guard lets the two bases be equal.
//
//===----------------------------------------------------------------------===//

#ifndef NU_ANALYSIS_INPLACE_H
#define NU_ANALYSIS_INPLACE_H

#include "Nu/Analysis/Schedule.h"

namespace mlir::nu {

class InPlace {
public:
  explicit InPlace(const Schedule &schedule) : schedule(schedule) {}

  /// Whether the two bases may be equal. Past a few dozen questions that take
  /// any work, the answer is no.
  bool allows(Value a, Value b);

private:
  bool allows(const Array &input, const Array &output);

  const Schedule &schedule;
  unsigned proofsLeft = 32;
};

} // namespace mlir::nu

#endif // NU_ANALYSIS_INPLACE_H
