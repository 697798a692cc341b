//===- Variants.h - The schedules next to a schedule ----------------------===//

#ifndef NU_TOOLS_NU_TUNE_VARIANTS_H
#define NU_TOOLS_NU_TUNE_VARIANTS_H

#include "Nu/Transforms/Step.h"

namespace mlir::nu {

struct Variant {
  SmallVector<Step> steps;
  /// The step that differs, as it now reads.
  std::string change;
};

/// `steps` with one size changed or one optional step left out, the likeliest
/// to matter first. Some may be illegal.
std::vector<Variant> findVariants(ArrayRef<Step> steps);

} // namespace mlir::nu

#endif // NU_TOOLS_NU_TUNE_VARIANTS_H
