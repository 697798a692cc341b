//===- ExplicitKernels.cpp - Translation, with the markers lowered --------===//

#include "Nu/Pipelines/Offload.h"

#include "Nu/Conversion/Kernels.h"
#include "Nu/Dialect/Markers.h"
#include "Nu/Frontend/LowerKernels.h"

#include "mlir/Dialect/LLVMIR/Transforms/Passes.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/IR/DebugInfo.h"

using namespace mlir;
using namespace mlir::nu;

/// Debug information has split the path, so the place is looked for.
static Location findLocation(ModuleOp module,
                             const llvm::nu::Message &message) {
  Location found = module.getLoc();
  module.walk([&](Operation *op) {
    auto loc = op->getLoc()->findInstanceOf<FileLineColLoc>();
    if (loc && loc.getLine() == message.line &&
        loc.getFilename().strref().ends_with(message.file))
      found =
          FileLineColLoc::get(loc.getFilename(), message.line, message.column);
  });
  return found;
}

/// Errors about kernels need lines, which only debug information carries.
static LogicalResult addLines(ModuleOp module) {
  PassManager passes(module.getContext());
  passes.addPass(LLVM::createDIScopeForLLVMFuncOpPass());
  return passes.run(module);
}

std::unique_ptr<llvm::Module>
nu::translateWithKernels(ModuleOp module, const DeviceTargets &targets,
                         const ImageObserver &observe,
                         llvm::LLVMContext &context) {
  auto functions = module.getOps<LLVM::LLVMFuncOp>();
  bool needsLines =
      llvm::any_of(functions,
                   [](LLVM::LLVMFuncOp function) {
                     ArrayAttr more = function.getPassthroughAttr();
                     return llvm::nu::isKernelMarker(function.getName()) ||
                            (more && llvm::is_contained(
                                         more, StringAttr::get(
                                                   more.getContext(),
                                                   llvm::nu::markers::kernel)));
                   }) &&
      llvm::none_of(functions, [](LLVM::LLVMFuncOp function) {
        return function.getLoc()
            ->findInstanceOf<FusedLocWith<LLVM::DISubprogramAttr>>();
      });
  if (needsLines && failed(addLines(module)))
    return nullptr;
  std::unique_ptr<llvm::Module> translated =
      translateModuleToLLVMIR(module, context);
  if (!translated)
    return nullptr;

  std::optional<InFlightDiagnostic> error;
  auto show = [&](const llvm::nu::Message &message) {
    Location loc = findLocation(module, message);
    if (error && message.severity == llvm::DS_Note)
      error->attachNote(loc) << message.text.str();
    else
      error.emplace(emitError(loc, message.text.str()));
  };
  llvm::nu::lowerKernels(*translated, {targets, show, observe});
  if (error)
    return nullptr;
  if (needsLines)
    llvm::StripDebugInfo(*translated);

  SmallVector<llvm::nu::ConfigVariable> variables;
  if (auto all = module->getAttrOfType<ArrayAttr>(configAttrName)) {
    for (ArrayAttr entry : all.getAsRange<ArrayAttr>()) {
      auto words = llvm::to_vector(entry.getAsValueRange<StringAttr>());
      variables.push_back(
          {translated->getNamedGlobal(words[0]), words[1], words[2]});
    }
  }
  llvm::nu::addConfigVariables(*translated, variables);
  return translated;
}
