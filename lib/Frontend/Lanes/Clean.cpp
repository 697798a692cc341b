//===- Clean.cpp - Scalar optimisation of a piece -------------------------===//

#include "Clean.h"

#include "Nu/Frontend/OptimizeLoops.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Scalar/ADCE.h"
#include "llvm/Transforms/Scalar/CorrelatedValuePropagation.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/GVN.h"
#include "llvm/Transforms/Scalar/IndVarSimplify.h"
#include "llvm/Transforms/Scalar/JumpThreading.h"
#include "llvm/Transforms/Scalar/LICM.h"
#include "llvm/Transforms/Scalar/LoopDeletion.h"
#include "llvm/Transforms/Scalar/LoopPassManager.h"
#include "llvm/Transforms/Scalar/LoopRotation.h"
#include "llvm/Transforms/Scalar/LoopUnrollPass.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Scalar/Scalarizer.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Utils/LCSSA.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LowerSwitch.h"

namespace llvm::nu::lanes {

constexpr StringLiteral sealedAttribute = "nu-sealed";

/// Spells out a short `memset` or `memcpy` in words.
static void expandInWords(MemIntrinsic &call) {
  constexpr uint64_t maxWords = 64;
  auto *length = dyn_cast<ConstantInt>(call.getLength());
  auto *copy = dyn_cast<MemCpyInst>(&call);
  auto *byte = dyn_cast<ConstantInt>(call.getArgOperand(1));
  if (!length || (!copy && !byte))
    return;
  Align word = commonAlignment(
      std::min({Align(8), call.getDestAlign().valueOrOne(),
                copy ? copy->getSourceAlign().valueOrOne() : Align(8)}),
      length->getZExtValue());
  // An array's alignment may well exceed that of its elements.
  if (auto *variable =
          dyn_cast<AllocaInst>(getUnderlyingObject(call.getDest())))
    word = std::min(word, call.getDataLayout().getABITypeAlign(
                              variable->getAllocatedType()));
  if (length->getZExtValue() > maxWords * word.value())
    return;
  IRBuilder<> builder(&call);
  Type *type = builder.getIntNTy(8 * word.value());
  for (uint64_t at = 0; at < length->getZExtValue(); at += word.value()) {
    auto locate = [&](Value *start) {
      return builder.CreateInBoundsPtrAdd(start, builder.getInt64(at));
    };
    Value *value =
        copy ? builder.CreateAlignedLoad(type, locate(copy->getSource()), word)
             : static_cast<Value *>(builder.getInt(
                   APInt::getSplat(8 * word.value(), byte->getValue())));
    builder.CreateAlignedStore(value, locate(call.getDest()), word);
  }
  call.eraseFromParent();
}

template <typename... Passes>
static void runPasses(Function &function, FunctionAnalysisManager &manager,
                      Passes... passes) {
  FunctionPassManager all;
  (all.addPass(std::move(passes)), ...);
  all.run(function, manager);
  manager.clear(function, function.getName());
}

template <typename Pass>
static auto inLoops(Pass pass) {
  return createFunctionToLoopPassAdaptor(
      std::move(pass), /*UseMemorySSA=*/std::is_same_v<Pass, LICMPass>);
}

bool cleanIteration(Function &function, FunctionAnalysisManager &manager) {
  auto run = [&](auto... passes) {
    runPasses(function, manager, std::move(passes)...);
  };
  SROAPass promote(SROAOptions::ModifyCFG);
  run(SimplifyCFGPass(), promote);
  widenSubscripts(function);
  run(EarlyCSEPass(), InstCombinePass(), inLoops(LoopRotatePass()),
      inLoops(LICMPass(LICMOptions())), SimplifyCFGPass(),
      inLoops(IndVarSimplifyPass()), inLoops(LoopFullUnrollPass(3)), promote);
  for (Instruction &inst : make_early_inc_range(instructions(function)))
    if (auto *call = dyn_cast<MemIntrinsic>(&inst))
      expandInWords(*call);
  // What one iteration of an inner loop hands to the next would hide that they
  // are independent.
  run(ScalarizerPass({.ScalarizeLoadStore = true}),
      GVNPass(GVNOptions().setPRE(false).setLoadPRE(false)), InstCombinePass(),
      SimplifyCFGPass(), inLoops(LICMPass(LICMOptions())));
  widenSubscripts(function);
  run(ADCEPass(), LowerSwitchPass(), LoopSimplifyPass(), LCSSAPass());
  removeUnreachableBlocks(function);

  ReversePostOrderTraversal<Function *> order(&function);
  LoopInfo loops((DominatorTree(function)));
  return !containsIrreducibleCFG<BasicBlock *>(order, loops) &&
         count_if(function,
                  [](BasicBlock &block) { return succ_empty(&block); }) == 1 &&
         all_of(loops.getLoopsInPreorder(),
                [](Loop *loop) {
                  return loop->isLoopSimplifyForm() && !loop->hasNoExitBlocks();
                }) &&
         any_of(instructions(function), IsaPred<ReturnInst>);
}

void seal(Function &function, FunctionAnalysisManager &manager) {
  runPasses(function, manager, SROAPass(SROAOptions::ModifyCFG), EarlyCSEPass(),
            SimplifyCFGPass(), InstCombinePass(), JumpThreadingPass(),
            CorrelatedValuePropagationPass(), ADCEPass(),
            inLoops(LoopDeletionPass()), SimplifyCFGPass(),
            inLoops(LICMPass(LICMOptions())), InstCombinePass());
  function.addFnAttr(sealedAttribute);
  function.addFnAttr(Attribute::OptimizeNone);
}

} // namespace llvm::nu::lanes

llvm::PreservedAnalyses
llvm::nu::UnsealPiecesPass::run(Module &module, ModuleAnalysisManager &) {
  for (Function &function : module) {
    if (function.hasFnAttribute(lanes::sealedAttribute)) {
      function.removeFnAttr(lanes::sealedAttribute);
      function.removeFnAttr(Attribute::OptimizeNone);
    }
  }
  return PreservedAnalyses::all();
}
