//===- Remark.h - What Nu tells its user ----------------------------------===//

#ifndef NU_ANALYSIS_REMARK_H
#define NU_ANALYSIS_REMARK_H

#include "mlir/IR/Location.h"

#include <optional>
#include <string>
#include <vector>

namespace mlir::nu {

/// One located sentence, in the user's names.
struct Remark {
  Location loc;
  std::string text;
  std::vector<Remark> notes;
  /// Whether the bounds of loops around the region might make it untrue.
  bool dependsOnBounds = false;
};

/// Why something cannot be done, or nothing if it can.
using Refusal = std::optional<Remark>;

} // namespace mlir::nu

#endif // NU_ANALYSIS_REMARK_H
