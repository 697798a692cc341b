//===- HeapGlobals.cpp - Globals that alone point to their memory ---------===//

#include "HeapGlobals.h"

#include "llvm/Analysis/GlobalsModRef.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"

namespace llvm::nu {

/// Each access lists all the other scopes.
constexpr size_t maxGlobals = 128;

HeapGlobals::HeapGlobals(Module &module, ModuleAnalysisManager &manager) {
  MapVector<GlobalVariable *, MemoryLocation> arrays;
  for (GlobalVariable &global : module.globals())
    if (auto load = find_if(global.users(), IsaPred<LoadInst>);
        global.hasLocalLinkage() && global.getValueType()->isPointerTy() &&
        load != global.user_end() && load->getType()->isPointerTy() &&
        arrays.size() < maxGlobals)
      arrays.try_emplace(&global, MemoryLocation::getAfter(*load));
  if (arrays.size() < 2)
    return;
  TargetLibraryInfoImpl library(module.getTargetTriple());
  TargetLibraryInfo info(library);
  AAResults aliases(info);
  aliases.addAAResult(manager.getResult<GlobalsAA>(module));
  for (auto &[global, array] : arrays)
    if (any_of(make_second_range(arrays), [&](const MemoryLocation &other) {
          return aliases.isNoAlias(array, other);
        }))
      globals.push_back(global);
  manager.invalidate(module, PreservedAnalyses::none());
}

void HeapGlobals::addScopes(Module &module) const {
  if (globals.empty())
    return;
  LLVMContext &context = module.getContext();
  MDBuilder builder(context);
  MDNode *domain = builder.createAnonymousAliasScopeDomain("nu.heap");
  SmallVector<Metadata *> scopes;
  for (GlobalVariable *global : globals)
    scopes.push_back(
        builder.createAnonymousAliasScope(domain, global->getName()));
  DenseMap<const Value *, std::pair<MDNode *, MDNode *>> lists;
  for (auto [global, scope] : zip_equal(globals, scopes)) {
    SmallVector<Metadata *> others(scopes);
    erase(others, scope);
    lists[global] = {MDNode::get(context, scope), MDNode::get(context, others)};
  }
  for (Function &function : module) {
    for (Instruction &inst : instructions(function)) {
      const Value *pointer = getLoadStorePointerOperand(&inst);
      const auto *start =
          pointer ? dyn_cast<LoadInst>(getUnderlyingObject(pointer)) : nullptr;
      auto [own, others] =
          lists.lookup(start ? start->getPointerOperand() : nullptr);
      auto add = [&](unsigned kind, MDNode *list) {
        inst.setMetadata(kind,
                         MDNode::concatenate(inst.getMetadata(kind), list));
      };
      if (own) {
        add(LLVMContext::MD_alias_scope, own);
        add(LLVMContext::MD_noalias, others);
      }
    }
  }
}

} // namespace llvm::nu
