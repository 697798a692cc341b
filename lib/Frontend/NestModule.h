//===- NestModule.h - The scheduled nests of one LLVM module --------------===//

#ifndef NU_FRONTEND_NESTMODULE_H
#define NU_FRONTEND_NESTMODULE_H

#include "Nu/Frontend/OptimizeLoops.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"

namespace llvm::nu {

/// Whether `attribute` comes from the command line or the target, rather than
/// describing one function's behaviour.
bool isInherited(Attribute attribute);

/// Says that no access is made through `pointer` after its function returns.
void markBorrowed(Argument &pointer);

/// Collects scheduled nests, so that one run of the pipeline lowers them all.
class NestModule {
public:
  explicit NestModule(const OptimizeLoopsOptions &options);

  mlir::MLIRContext &getContext() { return context; }
  mlir::ModuleOp getModule() { return *module; }

  /// Makes `body` the definition of `declaration`, which `caller` calls and
  /// whose vectors have up to `vectorBytes`.
  void add(mlir::OwningOpRef<mlir::func::FuncOp> body, Function &declaration,
           const Function &caller, int64_t vectorBytes);

  /// Defines the declared functions in `host`. If lowering fails they return
  /// false, so that the original loops run.
  void linkInto(Module &host);

private:
  std::unique_ptr<Module> lower(Module &host);

  const OptimizeLoopsOptions &options;
  mlir::MLIRContext context;
  mlir::OwningOpRef<mlir::ModuleOp> module;
  /// Each nest's name, with the attributes for all the code that it becomes.
  SmallVector<std::pair<std::string, AttributeSet>> nests;
};

} // namespace llvm::nu

#endif // NU_FRONTEND_NESTMODULE_H
