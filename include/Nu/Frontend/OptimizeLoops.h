//===- OptimizeLoops.h - Nu as a pass of the host compiler ----------------===//

#ifndef NU_FRONTEND_OPTIMIZELOOPS_H
#define NU_FRONTEND_OPTIMIZELOOPS_H

#include "Nu/Frontend/Message.h"

#include "llvm/IR/PassManager.h"

namespace mlir {
class DialectRegistry;
class ModuleOp;
class OpPassManager;
namespace nu::extension {
class Library;
} // namespace nu::extension
} // namespace mlir

namespace llvm::nu {

/// The points at which a nest's MLIR can be printed.
enum class Stage { None, Raised, Scheduled };

/// Takes a module and the name of its file, and may emit errors.
using Exporter = std::function<void(mlir::ModuleOp, StringRef)>;

struct OptimizeLoopsOptions {
  /// The dialects that scheduled code needs, and its way to the LLVM dialect.
  void (*registerDialects)(mlir::DialectRegistry &);
  void (*buildLowering)(mlir::OpPassManager &);
  /// May be empty, and errors then go to the `LLVMContext`.
  MessageHandler showMessage;
  /// Whether nests without directives are scheduled.
  bool isAutomatic = true;
  /// As in `Machine`. The lowering must then be one for devices.
  bool hasDevice = false, hasDeviceLibrary = false, hasRanks = false;
  /// Whether functions with assumptions check those, and are not optimised.
  bool checksAssumptions = false;
  /// Whether to export what functions read and write, and to ask other files.
  bool hasSummaries = false;
  /// Whether to say on stderr what became of each nest.
  bool report = false;
  /// Whether the program is to time each nest that the report names.
  bool profiles = false;
  /// Where to write the report and the messages as SARIF, if anywhere.
  std::string sarifFolder;
  /// Schedule files to replay and to write, if any.
  std::string schedule, writeSchedule;
  Stage print = Stage::None;
  /// Users' definitions, which must have been declared. May be null.
  const mlir::nu::extension::Library *library = nullptr;
  /// If set, it gets the whole program with its scheduled nests, and nothing is
  /// left to compile.
  Exporter exporter;
  /// Whether it gets the loops alone instead, as they were written.
  bool exportsLoops = false;
};

/// Raises the loop nests of a module as its front end wrote it, schedules them,
/// and links their code back in. Each original nest remains as the fallback of
/// its guard, and functions in which nothing is gained are untouched. Honours
/// or refuses the directives of Markers.h, and removes their markers.
class OptimizeLoopsPass : public PassInfoMixin<OptimizeLoopsPass> {
public:
  explicit OptimizeLoopsPass(OptimizeLoopsOptions options)
      : options(std::move(options)) {}
  PreservedAnalyses run(Module &module, ModuleAnalysisManager &manager);
  static bool isRequired() { return true; }

private:
  OptimizeLoopsOptions options;
};

/// `OptimizeLoopsPass` hides some of its code from the host's optimiser. This
/// must follow that, for the code to be generated well.
struct UnsealPiecesPass : PassInfoMixin<UnsealPiecesPass> {
  PreservedAnalyses run(Module &module, ModuleAnalysisManager &);
  static bool isRequired() { return true; }
};

} // namespace llvm::nu

#endif // NU_FRONTEND_OPTIMIZELOOPS_H
