//===- Outline.cpp - From a marker to the body of a kernel ----------------===//

#include "Kernel.h"

#include "Nu/Dialect/Markers.h"
#include "Nu/Frontend/LowerKernels.h"

#include "llvm/Analysis/CaptureTracking.h"
#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/CodeExtractor.h"
#include "llvm/Transforms/Utils/Local.h"

namespace llvm::nu {

using Blocks = SetVector<BasicBlock *>;

static bool isLaunch(const Instruction &inst) {
  return is_contained({markers::team, markers::call}, getCalleeName(inst));
}

/// The first instruction that control reaches from `start` and that `isEnd`
/// accepts, if that is the only one. Adds the blocks on the way to `passed`.
static Instruction *findEnd(Instruction &start, Blocks &passed,
                            function_ref<bool(Instruction &)> isEnd) {
  SmallVector<Instruction *> ends;
  passed.insert(start.getParent()->splitBasicBlock(start.getNextNode()));
  for (size_t next = 0; next < passed.size(); ++next) {
    BasicBlock *block = passed[next];
    if (auto end = find_if(*block, isEnd); end != block->end())
      ends.push_back(&*end);
    else if (auto *invoke = dyn_cast<InvokeInst>(block->getTerminator()))
      passed.insert(invoke->getNormalDest());
    else
      passed.insert_range(successors(block));
  }
  return ends.size() == 1 ? ends.front() : nullptr;
}

static bool isKernelCall(Instruction &inst) {
  auto *call = dyn_cast<CallBase>(&inst);
  return call && call->getCalledFunction() &&
         call->getCalledFunction()->hasFnAttribute(markers::kernel);
}

CallInst *findLaunchedCall(CallInst &marker) {
  Blocks passed;
  Instruction *call = findEnd(marker, passed, isKernelCall);
  if (auto *invoke = dyn_cast_or_null<InvokeInst>(call))
    return changeToCall(invoke);
  return cast_or_null<CallInst>(call);
}

/// Gives the kernel's call a block of its own, and moves `marker` up to it. The
/// host evaluates the arguments.
static Blocks isolateCall(CallInst &marker) {
  CallInst *call = findLaunchedCall(marker);
  if (!call)
    return {};
  marker.moveBefore(call->getIterator());
  Blocks blocks;
  blocks.insert(call->getParent()->splitBasicBlock(call));
  call->getParent()->splitBasicBlock(call->getNextNode());
  return blocks;
}

/// Makes the variables that only `blocks` use their own, and drops the values
/// that leave them: what a team may assign for others is in memory.
static void separateVariables(const Blocks &blocks) {
  Function &function = *blocks.front()->getParent();
  auto isInside = [&](User *user) {
    return blocks.contains(cast<Instruction>(user)->getParent());
  };
  for (AllocaInst *variable : collect<AllocaInst>(function))
    if (variable->isStaticAlloca() && all_of(variable->users(), isInside))
      variable->moveBefore(blocks.front()->begin());
  for (BasicBlock *block : blocks)
    for (Instruction &inst : *block)
      if (!inst.use_empty())
        inst.replaceUsesWithIf(UndefValue::get(inst.getType()), [&](Use &use) {
          return !isInside(use.getUser());
        });
  for (PHINode *phi : collect<PHINode>(function))
    if (Value *same = simplifyInstruction(phi, function.getDataLayout());
        isa_and_present<UndefValue>(same))
      phi->replaceAllUsesWith(same);
}

/// Gives the team after `marker` blocks of its own, and returns its end.
static Instruction *findTeam(CallInst &marker, Blocks &blocks) {
  Instruction *end = findEnd(marker, blocks, [](Instruction &inst) {
    return getCalleeName(inst) == markers::teamEnd || isLaunch(inst) ||
           isa<ReturnInst>(inst);
  });
  if (!end || getCalleeName(*end) != markers::teamEnd)
    return nullptr;
  end->getParent()->splitBasicBlock(end);
  return end;
}

bool isAddressKept(const AllocaInst &variable,
                   function_ref<bool(BasicBlock *)> isIgnored) {
  struct Tracker : CaptureTracker {
    void tooManyUses() override { isKept = true; }
    Action captured(const Use *use, UseCaptureInfo) override {
      auto *user = cast<Instruction>(use->getUser());
      isKept = !isKernelMarker(getCalleeName(*user)) &&
               !(isIgnored && isIgnored(user->getParent()));
      return isKept ? Stop : Continue;
    }

    function_ref<bool(BasicBlock *)> isIgnored;
    bool isKept = false;
  } tracker;
  tracker.isIgnored = isIgnored;
  PointerMayBeCaptured(&variable, &tracker, UINT_MAX);
  return tracker.isKept;
}

void shareVariablesBehindPointers(Function &host) {
  SmallVector<CallInst *> teams = findCalls(host, markers::team);
  DenseSet<BasicBlock *> inTeams;
  for (CallInst *marker : teams)
    if (Blocks blocks; findTeam(*marker, blocks))
      inTeams.insert_range(blocks);
  SmallVector<Value *> shared;
  for (AllocaInst *variable : collect<AllocaInst>(host))
    if (variable->isStaticAlloca() &&
        isAddressKept(*variable, [&](BasicBlock *block) {
          return inTeams.contains(block);
        }))
      shared.push_back(variable);
  for (CallInst *marker : teams) {
    CallBase::Create(marker, OperandBundleDef("shared", shared),
                     marker->getIterator());
    marker->eraseFromParent();
  }
}

static Blocks isolateTeam(CallInst &marker) {
  Blocks blocks;
  Instruction *end = findTeam(marker, blocks);
  if (!end)
    return {};
  end->eraseFromParent();
  for (BasicBlock *block : blocks)
    if (auto *invoke = dyn_cast<InvokeInst>(block->getTerminator()))
      changeToCall(invoke);
  EliminateUnreachableBlocks(*marker.getFunction());
  return blocks;
}

static void readSizes(Kernel &kernel) {
  CallInst &marker = *kernel.site;
  IRBuilder<> builder(&marker);
  auto get = [&](unsigned position) {
    return builder.CreateSExtOrTrunc(marker.getArgOperand(position),
                                     builder.getInt64Ty());
  };
  if (getCalleeName(marker) == markers::team) {
    Value *one = builder.getInt64(1);
    kernel.device = builder.getInt64(-1);
    kernel.groupSize = {get(1), one, one};
    kernel.grid = {builder.CreateMul(get(0), kernel.groupSize[0]), one, one};
  } else {
    kernel.device = get(0);
    kernel.grid = {get(1), get(2), get(3)};
    kernel.groupSize = {get(4), get(5), get(6)};
  }

  for (auto [items, size, groups] :
       zip_equal(kernel.grid, kernel.groupSize, kernel.groups)) {

    // The runtime refuses an empty group.
    Value *one = builder.getInt64(1);
    Value *divisor =
        builder.CreateSelect(builder.CreateICmpSGT(size, one), size, one);
    groups = builder.CreateSDiv(
        builder.CreateAdd(items, builder.CreateSub(divisor, one)), divisor);
  }
}

LogicalResult outline(CallInst &marker, Kernel &kernel, Refusals &refusals) {
  Function &host = *marker.getFunction();
  bool isTeam = getCalleeName(marker) == markers::team;
  Blocks blocks = isTeam ? isolateTeam(marker) : isolateCall(marker);
  if (isTeam && !blocks.empty())
    separateVariables(blocks);
  if (!blocks.empty())
    kernel.body = CodeExtractor(blocks.getArrayRef(), /*DT=*/nullptr,
                                /*AggregateArgs=*/false, /*BFI=*/nullptr,
                                /*BPI=*/nullptr, /*AC=*/nullptr,
                                /*AllowVarArgs=*/false, /*AllowAlloca=*/true,
                                /*AllocationBlock=*/nullptr, "nu")
                      .extractCodeRegion(CodeExtractorAnalysisCache(host));
  if (!kernel.body)
    return refusals.add(marker,
                        isTeam ? "a team's block must run from its start to "
                                 "its end, and launch nothing"
                               : "'call' must stand before a call of a kernel");

  auto *call = cast<CallInst>(kernel.body->user_back());
  kernel.inputs.append(call->arg_begin(), call->arg_end());
  // The extractor may have started the lives of variables right before its
  // call.
  marker.moveBefore(call->getIterator());
  call->eraseFromParent();
  kernel.site = &marker;
  kernel.start = marker.getParent()->splitBasicBlock(&marker);

  kernel.firstId = kernel.inputs.size();
  SmallVector<Type *> added(idCount, Type::getInt64Ty(host.getContext()));
  added.push_back(PointerType::getUnqual(host.getContext()));
  kernel.inputs.append(added.size(), nullptr);
  kernel.body =
      &changeSignature(*kernel.body, kernel.body->getReturnType(), added);
  readSizes(kernel);
  return success();
}

} // namespace llvm::nu
