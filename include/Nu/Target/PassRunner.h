//===- PassRunner.h - Runs LLVM's passes by name --------------------------===//

#ifndef NU_TARGET_PASSRUNNER_H
#define NU_TARGET_PASSRUNNER_H

#include "llvm/ADT/StringRef.h"

namespace llvm {
class Function;
class Module;
class TargetMachine;
} // namespace llvm

namespace mlir::nu {

/// Runs a pipeline of LLVM's passes, given as for `opt -passes`, also on
/// functions that are `optnone`.
void runPasses(llvm::Module &module, llvm::StringRef pipeline,
               llvm::TargetMachine *target = nullptr);
void runPasses(llvm::Function &function, llvm::StringRef pipeline);

} // namespace mlir::nu

#endif // NU_TARGET_PASSRUNNER_H
