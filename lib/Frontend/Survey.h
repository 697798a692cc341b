//===- Survey.h - A glance at how a nest walks through memory -------------===//

#ifndef NU_LIB_FRONTEND_SURVEY_H
#define NU_LIB_FRONTEND_SURVEY_H

#include "PreparedFunction.h"

namespace llvm::nu {

/// Guesses that cost no model, for choosing what to try first.
struct Survey {
  size_t size = 0;
  /// Whether the nest is small, and comes back to cells, walks across rows or
  /// has chains along them. Tiles or another order may then gain more than
  /// lanes.
  bool wantsReordering = false;
  /// Whether an innermost loop takes single fields of records that are too long
  /// for the model's vectors.
  bool hasLongRecords = false;
};

Survey survey(const Loop &nest, const LoopInfo &loops);

/// Whether the bounds of the loops around `nest`, which the model of `nest`
/// alone would not know, leave it too few iterations to gain anything.
bool isTiny(const Loop &nest, PreparedFunction &function);

} // namespace llvm::nu

#endif // NU_LIB_FRONTEND_SURVEY_H
