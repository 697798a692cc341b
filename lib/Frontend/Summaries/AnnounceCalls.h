//===- AnnounceCalls.h - Calls that leave arrays on the device ------------===//

#ifndef NU_LIB_FRONTEND_SUMMARIES_ANNOUNCECALLS_H
#define NU_LIB_FRONTEND_SUMMARIES_ANNOUNCECALLS_H

#include "../PreparedFunction.h"
#include "Summaries.h"

namespace llvm::nu {

/// Has each call near an optimised nest ask its summary, and fetch from the
/// devices only what that lists; or everything, if it cannot tell.
void announceCalls(PreparedFunction &function, Summaries &summaries);

} // namespace llvm::nu

#endif // NU_LIB_FRONTEND_SUMMARIES_ANNOUNCECALLS_H
