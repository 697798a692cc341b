//===- Dispatch.cpp - Calls a compiled nest in place of its loops ---------===//

#include "Dispatch.h"

#include "Summaries/MovedCalls.h"

#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/SSAUpdater.h"

namespace llvm::nu {

using mlir::nu::raising::LiveOut;
using mlir::nu::raising::RaisedCandidate;

constexpr StringLiteral dispatchKind = "nu.dispatch";

bool isDispatch(const Instruction &inst) {
  return inst.hasMetadata(dispatchKind);
}

bool isNusOwnCall(const Instruction &inst) {
  const auto *call = dyn_cast<CallInst>(&inst);
  return isDispatch(inst) ||
         (call && is_contained({"__nu_explain_fallback", "__nu_may_load"},
                               call->getCalledOperand()->getName()));
}

static CallInst *createCall(PreparedFunction &function, IRBuilder<> &builder,
                            ArrayRef<Value *> wanted,
                            SmallVectorImpl<Value *> &slots) {
  IRBuilder<> atEntry(&function.copy.getEntryBlock().front());
  SmallVector<Value *> arguments;
  for (Value *argument : wanted) {
    if (!argument)
      argument = slots.emplace_back(atEntry.CreateAlloca(builder.getInt64Ty()));
    // The guard may test a bound that the original loops would not have
    // reached.
    else if (argument->getType()->isIntegerTy())
      argument = builder.CreateFreeze(argument);
    arguments.push_back(argument);
  }
  auto *type =
      FunctionType::get(builder.getInt1Ty(),
                        map_to_vector(arguments, std::mem_fn(&Value::getType)),
                        /*isVarArg=*/false);
  StringRef name =
      GlobalValue::dropLLVMManglingEscape(function.original.getName());
  return builder.CreateCall(Function::Create(type, GlobalValue::ExternalLinkage,
                                             name + ".nu",
                                             function.copy.getParent()),
                            arguments);
}

static Value *loadLiveOut(IRBuilder<> &builder, LiveOut liveOut, Value *slot) {
  if (liveOut.base)
    return builder.CreatePtrAdd(liveOut.base,
                                builder.CreateLoad(builder.getInt64Ty(), slot));
  Type *type = liveOut.value->getType();
  if (type->isIntegerTy(1))
    return builder.CreateTrunc(builder.CreateLoad(builder.getInt8Ty(), slot),
                               type);
  return builder.CreateLoad(type, slot);
}

/// Makes the code after the candidate use `computed` where it comes from there.
static void mergeLiveOut(Candidate &candidate, Instruction *original,
                         Value *computed, BasicBlock *success) {
  SSAUpdater updater;
  updater.Initialize(original->getType(), original->getName());
  updater.AddAvailableValue(original->getParent(), original);
  updater.AddAvailableValue(candidate.getExit(), original);
  updater.AddAvailableValue(success, computed);
  for (Use &use : make_early_inc_range(original->uses()))
    if (candidate.comesAfter(use))
      updater.RewriteUse(use);
  updater.UpdateDebugValues(original);
}

Function &insertDispatch(Candidate &candidate, Preamble &preamble,
                         const RaisedCandidate &raised) {
  PreparedFunction &function = candidate.function;
  function.bailouts.restore();
  SmallVector<Value *> slots;
  CallInst *call =
      createCall(function, preamble.builder, raised.arguments, slots);
  call->setMetadata(dispatchKind, MDNode::get(call->getContext(), {}));
  preamble.require(call);

  BasicBlock *after = candidate.getExit()->getSingleSuccessor();
  BasicBlock *success =
      BasicBlock::Create(call->getContext(), "nu.done", &function.copy, after);
  if (Loop *parent = candidate.nests.front()->getParentLoop())
    parent->addBasicBlockToLoop(success, function.loops);
  IRBuilder<> builder(BranchInst::Create(after, success));
  builder.SetCurrentDebugLocation(call->getDebugLoc());
  preamble.attach(success);
  for (auto [liveOut, slot] : zip_first(raised.liveOuts, slots))
    mergeLiveOut(candidate, liveOut.value, loadLiveOut(builder, liveOut, slot),
                 success);
  if (!candidate.moved.empty()) {
    Instruction &end = *success->getTerminator();
    DenseMap<Value *, Value *> copies =
        repeatMovedCode(candidate, preamble, end);
    for (Instruction *original : candidate.moved)
      if (!original->use_empty())
        mergeLiveOut(candidate, original, copies[original], end.getParent());
    // The last nest may get a dispatch of its own, and needs a block to join
    // in.
    SplitBlock(candidate.getExit(), candidate.getExit()->getTerminator(),
               static_cast<DominatorTree *>(nullptr), &function.loops);
  }

  for (AllocaInst *array : raised.sharedArrays)
    for (User *user : make_early_inc_range(array->users()))
      if (auto *marker = dyn_cast<LifetimeIntrinsic>(user))
        marker->eraseFromParent();
  function.recomputeDominance();
  return *call->getCalledFunction();
}

} // namespace llvm::nu
