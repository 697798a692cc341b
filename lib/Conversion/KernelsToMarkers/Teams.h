//===- Teams.h - Keeps explicit kernels apart from the host ---------------===//

#ifndef NU_LIB_CONVERSION_KERNELSTOMARKERS_TEAMS_H
#define NU_LIB_CONVERSION_KERNELSTOMARKERS_TEAMS_H

#include "Nu/Dialect/KernelOps.h"

namespace mlir::nu {

/// Replaces each `nu.team` with a `nu.kernel` and a `nu.call`.
void outlineTeams(ModuleOp module);

/// The kernels, and the functions that they call.
SetVector<Operation *> findDeviceCode(ModuleOp module);

/// Replaces each `nu.atomic` on a view with a marked store.
void importAtomics(Operation *root);

/// Replaces `array` with a view of a variable that is marked as the group's.
ViewOp placeInGroupMemory(GroupLocalOp array);

} // namespace mlir::nu

#endif // NU_LIB_CONVERSION_KERNELSTOMARKERS_TEAMS_H
