//===- Tools.h - LLVM's back ends, and linkers ----------------------------===//

#ifndef NU_LIB_TARGET_TOOLS_H
#define NU_LIB_TARGET_TOOLS_H

#include "llvm/Support/Error.h"
#include "llvm/Target/TargetMachine.h"

namespace mlir::nu {

void initializeTargets();

std::string
generateCode(llvm::Module &module, llvm::TargetMachine &target,
             llvm::CodeGenFileType type = llvm::CodeGenFileType::ObjectFile);

/// Runs `linker` on `object`, which comes before `arguments`, and returns the
/// contents of its output.
llvm::Expected<std::string> link(llvm::StringRef linker, llvm::StringRef object,
                                 llvm::ArrayRef<llvm::StringRef> arguments);

} // namespace mlir::nu

#endif // NU_LIB_TARGET_TOOLS_H
