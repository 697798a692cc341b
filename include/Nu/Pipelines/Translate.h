//===- Translate.h - From a user's MLIR to LLVM IR ------------------------===//

#ifndef NU_PIPELINES_TRANSLATE_H
#define NU_PIPELINES_TRANSLATE_H

#include "Nu/Pipelines/Offload.h"

#include "mlir/IR/BuiltinOps.h"

namespace llvm {
class LLVMContext;
class Module;
class TargetMachine;
} // namespace llvm

namespace mlir::nu {

struct TranslateOptions {
  /// Whether to schedule nests automatically.
  bool optimize = true;
  /// Whether to emit a remark for what became of each region.
  bool report = false;
  /// Whether the nests will be written as C or Fortran.
  bool isForSource = false;
  /// Schedule files to replay and to write, if any.
  std::string schedule, writeSchedule;
  DeviceTargets devices;
  /// Sees the code of the kernels for each device, if it is set.
  ImageObserver observeImage;
};

/// Registers what is needed to parse the schedules that `nu-opt` has applied to
/// a module. They load many dialects, so leave them to load on demand.
void registerScheduleDialects(DialectRegistry &registry);

/// A context with the dialects that the input may use.
std::unique_ptr<MLIRContext> createTranslationContext();

/// The devices among `targets` and `chips`. A file of `kernels` is for one chip
/// of their own target.
llvm::Expected<DeviceTargets> findDevices(ArrayRef<std::string> targets,
                                          ArrayRef<std::string> chips,
                                          std::optional<DeviceKind> kernels);

/// Imports and optimises the loops of `module` for `target`.
LogicalResult scheduleModule(ModuleOp module, const llvm::TargetMachine &target,
                             const TranslateOptions &options);

/// Lowers `module` as it stands. Returns null after emitting an error.
std::unique_ptr<llvm::Module> lowerModule(ModuleOp module,
                                          const llvm::TargetMachine &target,
                                          const TranslateOptions &options,
                                          llvm::LLVMContext &context);

/// Both of the above.
std::unique_ptr<llvm::Module> translateForCpu(ModuleOp module,
                                              const llvm::TargetMachine &target,
                                              const TranslateOptions &options,
                                              llvm::LLVMContext &context);

} // namespace mlir::nu

#endif // NU_PIPELINES_TRANSLATE_H
