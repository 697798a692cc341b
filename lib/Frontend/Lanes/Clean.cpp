//===- Clean.cpp - Scalar optimisation of a piece -------------------------===//

#include "Clean.h"

#include "../Effects.h"
#include "Piece.h"

#include "Nu/Frontend/OptimizeLoops.h"

#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/LoopIterator.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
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

using namespace PatternMatch;

constexpr StringLiteral sealedAttribute = "nu-sealed";

namespace {
/// Redoes in 64 bits the arithmetic that cannot overflow, where scalar
/// evolution would otherwise stop at its extension.
class SubscriptWidener {
public:
  void run(Function &function) {
    SmallVector<Instruction *> extensions;
    for (Instruction &inst : instructions(function))
      if (match(&inst, m_SExtLike(m_Value())) &&
          inst.getType()->isIntegerTy(64) && reachesAddress(inst))
        extensions.push_back(&inst);
    for (Instruction *extension : extensions)
      extension->replaceAllUsesWith(get(extension->getOperand(0), *extension));
    // A narrow counter that is left only to end its loop would hide the count.
    auto isWidened = [&](Value *value) {
      return isa<Instruction>(value) && wide.contains(value);
    };
    for (Instruction &inst : instructions(function))
      if (auto *test = dyn_cast<ICmpInst>(&inst);
          test && !test->isUnsigned() && any_of(test->operands(), isWidened) &&
          any_of(test->users(), IsaPred<BranchInst>))
        for (Use &use : test->operands())
          use.set(get(use, *test));
  }

private:
  Value *get(Value *value, Instruction &user) {
    auto *inst = dyn_cast<Instruction>(value);
    BasicBlock &entry = user.getFunction()->getEntryBlock();
    if (Value *known = wide.lookup(value))
      return known;
    BasicBlock::iterator after =
        inst ? *inst->getInsertionPointAfterDef() : entry.getFirstInsertionPt();
    IRBuilder<> builder(inst ? inst->getParent() : &entry, after);
    Value *result = inst ? redo(*inst, builder) : nullptr;
    return wide[value] = result
                             ? result
                             : builder.CreateSExt(value, builder.getInt64Ty());
  }

  Value *redo(Instruction &inst, IRBuilder<> &builder) {
    auto operand = [&](unsigned position) {
      return get(inst.getOperand(position), inst);
    };
    Value *source = nullptr;
    if (match(&inst, m_NSWTrunc(m_Value(source))))
      return builder.CreateSExtOrTrunc(source, builder.getInt64Ty());
    if (match(&inst, m_DisjointOr(m_Value(), m_Value())))
      return builder.CreateNSWAdd(operand(0), operand(1));
    if (isa<BinaryOperator>(inst) && isa<OverflowingBinaryOperator>(inst) &&
        inst.hasNoSignedWrap())
      return builder.Insert(BinaryOperator::CreateNSW(
          cast<BinaryOperator>(inst).getOpcode(), operand(0), operand(1)));
    auto *phi = dyn_cast<PHINode>(&inst);
    if (!phi)
      return nullptr;
    PHINode *copy = PHINode::Create(builder.getInt64Ty(), phi->getNumOperands(),
                                    "", phi->getIterator());
    wide[phi] = copy;
    for (auto [position, block] : enumerate(phi->blocks()))
      copy->addIncoming(operand(position), block);
    return copy;
  }

  DenseMap<Value *, Value *> wide;
};
} // namespace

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
  SubscriptWidener().run(function);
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
  SubscriptWidener().run(function);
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

/// What to hoist for `load`, if anything. A bound or a pointer that other
/// arrays might overwrite leaves an unused load behind, which the guard keeps
/// clear.
static Instruction *prepareLoad(LoadInst &load, Loop &loop,
                                Analyses &analyses) {
  auto getBase = [&](Value *pointer) {
    return analyses.evolution.getPointerBase(
        analyses.evolution.getSCEV(pointer));
  };
  Value *pointer = load.getPointerOperand();
  if (isa<AllocaInst>(getUnderlyingObject(pointer)))
    return nullptr;
  SmallVector<Instruction *> clobbers =
      findClobbers(load, loop.getBlocks(), analyses.aliases);
  if (clobbers.empty())
    return &load;
  auto isOfOtherArray = [&](Instruction *clobber) {
    return isa<StoreInst>(clobber) &&
           !getLoadStoreType(clobber)->isPointerTy() &&
           getBase(getLoadStorePointerOperand(clobber)) != getBase(pointer);
  };
  if (!load.getType()->isIntOrPtrTy() || !all_of(clobbers, isOfOtherArray))
    return nullptr;
  Instruction *copy = load.clone();
  copy->insertBefore(load.getIterator());
  load.replaceAllUsesWith(copy);
  return copy;
}

void hoistInvariants(Loop &loop, Analyses &analyses) {
  Instruction *end = loop.getLoopPreheader()->getTerminator();
  LoopBlocksRPO order(&loop);
  order.perform(&analyses.loops);
  bool mayHaveLeft = false, mayHaveStored = false;
  // Values that even the first iteration might not see, until the guard has
  // run.
  DenseSet<Value *> unsure;
  for (BasicBlock *block : order) {
    bool isAlwaysRun =
        analyses.dominators.dominates(block, loop.getLoopLatch());
    for (Instruction &inst : make_early_inc_range(*block)) {
      mayHaveLeft |= Piece::isExit(inst);
      mayHaveStored |= isa<StoreInst>(inst);
      auto *load = dyn_cast<LoadInst>(&inst);
      if (inst.isTerminator() || isa<PHINode>(inst) ||
          inst.mayHaveSideEffects() || (!load && inst.mayReadFromMemory()) ||
          !loop.hasLoopInvariantOperands(&inst))
        continue;
      bool isUnsure = any_of(inst.operand_values(), [&](Value *operand) {
        return unsure.contains(operand);
      });
      bool isCertain = isAlwaysRun && !mayHaveLeft && !isUnsure;
      if (!isCertain && !isSafeToSpeculativelyExecute(&inst))
        continue;
      Instruction *hoisted = load ? prepareLoad(*load, loop, analyses) : &inst;
      if (!hoisted)
        continue;
      if (isUnsure || (hoisted != &inst && mayHaveStored))
        unsure.insert(hoisted);
      if (!isCertain)
        hoisted->dropUBImplyingAttrsAndMetadata({LLVMContext::MD_tbaa});
      hoisted->moveBefore(end->getIterator());
    }
  }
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
