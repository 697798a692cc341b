//===- RewriteModule.cpp - Directives that reach beyond one nest ----------===//

#include "Nu/Frontend/RewriteModule.h"

#include "Fortran/Fortran.h"
#include "Inline/Inline.h"
#include "Layout/Layout.h"

#include "llvm/Support/CommandLine.h"

namespace llvm::nu {

static cl::opt<std::string>
    bodiesFolder("nu-bodies",
                 cl::desc("Folder through which files share their functions"));
static cl::opt<std::string>
    ownModules("nu-module-dir", cl::init("."),
               cl::desc("Where flang writes its module files"));
static cl::list<std::string>
    otherModules("nu-module-path",
                 cl::desc("Where else flang looks for module files"));

/// The bodies of a Fortran module's procedures lie beside its module file.
static std::string getBodiesBeside(StringRef moduleFolder) {
  return (moduleFolder + "/nu-bodies").str();
}

PreservedAnalyses RewriteModulePass::run(Module &module,
                                         ModuleAnalysisManager &manager) {
  SmallVector<std::string> moduleFolders, bodyFolders;
  if (isFortran(module)) {
    adoptFortranModule(module);
    moduleFolders = {"."};
    append_range(moduleFolders, otherModules);
    moduleFolders.push_back(ownModules);
  }
  if (!bodiesFolder.empty())
    bodyFolders.push_back(bodiesFolder);
  append_range(bodyFolders, map_range(moduleFolders, getBodiesBeside));

  Messenger messenger(module, showMessage);
  changeLayouts(module, moduleFolders, messenger);
  if (!bodiesFolder.empty()) {
    if (Error error = exportBodies(module, bodiesFolder))
      messenger.fail({}, toString(std::move(error)));
  } else if (isFortran(module)) {
    // Nobody has asked for these, and a directive that misses them says so.
    consumeError(exportBodies(module, getBodiesBeside(ownModules), "_QM"));
  }
  BodyImporter importer(module, bodyFolders);
  inlineNamedCallees(
      module, importer, messenger,
      manager.getResult<FunctionAnalysisManagerModuleProxy>(module)
          .getManager());
  if (isAutomatic && !bodyFolders.empty())
    importIntoLoops(module, importer);
  importer.finish();
  messenger.finish();
  return PreservedAnalyses::none();
}

} // namespace llvm::nu
