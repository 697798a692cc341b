//===- ScheduleServer.h - A language server for schedule files ------------===//

#ifndef NU_TOOLS_NU_LSP_SERVER_SCHEDULESERVER_H
#define NU_TOOLS_NU_LSP_SERVER_SCHEDULESERVER_H

#include "llvm/Support/LogicalResult.h"

namespace mlir::nu {

/// Speaks the Language Server Protocol on the standard streams until the editor
/// says `exit`, and reports the first fault in each open schedule file.
llvm::LogicalResult serveSchedules();

} // namespace mlir::nu

#endif // NU_TOOLS_NU_LSP_SERVER_SCHEDULESERVER_H
