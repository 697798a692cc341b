//===- RewriteModule.h - Directives that reach beyond one nest ------------===//

#ifndef NU_FRONTEND_REWRITEMODULE_H
#define NU_FRONTEND_REWRITEMODULE_H

#include "Nu/Frontend/Message.h"

#include "llvm/IR/PassManager.h"

namespace llvm::nu {

/// Changes the layouts that declarations ask for, offers the module's functions
/// to other files, and inlines the callees that directives name. All of this is
/// done to the module as its front end wrote it, before any nest is raised.
class RewriteModulePass : public PassInfoMixin<RewriteModulePass> {
public:
  /// `showMessage` may be empty. If `isAutomatic`, loops also take in small
  /// functions from other files unasked.
  RewriteModulePass(MessageHandler showMessage, bool isAutomatic)
      : showMessage(std::move(showMessage)), isAutomatic(isAutomatic) {}
  PreservedAnalyses run(Module &module, ModuleAnalysisManager &manager);
  static bool isRequired() { return true; }

private:
  MessageHandler showMessage;
  bool isAutomatic;
};

} // namespace llvm::nu

#endif // NU_FRONTEND_REWRITEMODULE_H
