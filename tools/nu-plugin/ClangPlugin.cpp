//===- ClangPlugin.cpp - Adds `#pragma nu` to clang -----------------------===//

#include "Plugin.h"

#include "Nu/Frontend/Clang/Pragmas.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendPluginRegistry.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;

namespace {
class NuAction : public PluginASTAction {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler,
                                                 StringRef) override {
    llvm::nu::setMessageHandler(
        std::bind_front(nu::showMessage, std::ref(compiler.getDiagnostics())));
    // Each plugin has a table of directives of its own.
    llvm::nu::loadLibrary().declare();
    return nu::createMarkerInserter(compiler);
  }
  bool ParseArgs(const CompilerInstance &,
                 const std::vector<std::string> &) override {
    return true;
  }
  ActionType getActionType() override { return AddBeforeMainAction; }
};
} // namespace

static PragmaHandlerRegistry::Add<nu::NuPragmaHandler>
    pragma("nu", "Reads Nu's directives");
static FrontendPluginRegistry::Add<NuAction> action("nu",
                                                    "Marks directed loops");
