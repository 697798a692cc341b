//===- ReuseInspection.h - One pass over the subscripts for many runs -----===//

#ifndef NU_LIB_FRONTEND_REUSEINSPECTION_H
#define NU_LIB_FRONTEND_REUSEINSPECTION_H

#include "Raise.h"

#include "Nu/Analysis/Remark.h"

namespace llvm::nu {

/// If nothing in a loop around the candidate can change what its pass over the
/// subscripts reads, has the scheduled function keep that pass's results. It
/// reuses them for as long as that loop runs and its arguments are the same.
/// Returns what the report is to say of that.
std::optional<mlir::nu::Remark>
reuseInspection(Candidate &candidate,
                mlir::nu::raising::RaisedCandidate &raised);

} // namespace llvm::nu

#endif // NU_LIB_FRONTEND_REUSEINSPECTION_H
