//===- LowerKernels.h - Explicit kernels, teams and atomics ---------------===//
//
// C and the dialect both arrive here as LLVM IR with the calls of Markers.h.
// Kernels are taken on trust, so they need no model, and may have any control
// flow.
//
//===----------------------------------------------------------------------===//

#ifndef NU_FRONTEND_LOWERKERNELS_H
#define NU_FRONTEND_LOWERKERNELS_H

#include "Nu/Frontend/Message.h"
#include "Nu/Target/Devices.h"

#include "llvm/IR/PassManager.h"

namespace llvm::nu {

/// The attribute of a function that Nu has made, whose loops are to stay.
constexpr StringLiteral compiledAttribute = "nu-compiled";

struct LowerKernelsOptions {
  mlir::nu::DeviceTargets targets;
  /// May be empty, and errors then go to the `LLVMContext`.
  MessageHandler showMessage;
  mlir::nu::ImageObserver observeImage;
};

/// Whether `lowerKernels` replaces the calls of a function of this name.
bool isKernelMarker(StringRef name);

/// Replaces each launch and each team with calls of the runtime, and embeds
/// their kernels. For MPI, also adds the start of the ranks. Returns whether
/// the module has changed.
bool lowerKernels(Module &module, const LowerKernelsOptions &options);

/// A global that the program's command line sets.
struct ConfigVariable {
  GlobalVariable *variable;
  /// "bool", "signed", "unsigned", "float" or "string".
  StringRef kind;
  StringRef option;
};

/// Has `variables` set before `main`, which then does not see their options.
void addConfigVariables(Module &module, ArrayRef<ConfigVariable> variables);

class LowerKernelsPass : public PassInfoMixin<LowerKernelsPass> {
public:
  explicit LowerKernelsPass(LowerKernelsOptions options)
      : options(std::move(options)) {}
  PreservedAnalyses run(Module &module, ModuleAnalysisManager &) {
    return lowerKernels(module, options) ? PreservedAnalyses::none()
                                         : PreservedAnalyses::all();
  }
  static bool isRequired() { return true; }

private:
  LowerKernelsOptions options;
};

/// Links the runtime that `LowerKernelsPass` calls. It comes later, so that its
/// loops are not taken for the user's.
struct LinkKernelRuntimePass : PassInfoMixin<LinkKernelRuntimePass> {
  static PreservedAnalyses run(Module &module, ModuleAnalysisManager &);
  static bool isRequired() { return true; }
};

} // namespace llvm::nu

#endif // NU_FRONTEND_LOWERKERNELS_H
