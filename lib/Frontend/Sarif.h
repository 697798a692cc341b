//===- Sarif.h - The report, for editors and for nu-report ----------------===//

#ifndef NU_LIB_FRONTEND_SARIF_H
#define NU_LIB_FRONTEND_SARIF_H

#include "Report.h"

namespace llvm::nu {

/// A picture of the dependences in `region`, in SVG. Empty if it has none that
/// can be drawn.
std::string drawDependences(mlir::nu::RegionOp region, StringRef function);

/// Replaces the log of `source` in `folder`, at once. Each source has a log of
/// its own, so a parallel build loses none.
Error writeSarif(const Report &report, StringRef source, StringRef folder);

} // namespace llvm::nu

#endif // NU_LIB_FRONTEND_SARIF_H
