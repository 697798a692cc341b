//===- WholeLoops.cpp - Time loops around, or inside, parallel regions ----===//

#include "WholeLoops.h"

#include "../Effects.h"
#include "../Fortran/Fortran.h"
#include "../FunctionObstacles.h"
#include "../NestModule.h"

#include "Regions.h"

#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"

namespace llvm::nu {

/// On the call of a copy, and on the calls of the loop behind it.
constexpr StringLiteral copyTag = "nu.whole", behindTag = "nu.behind_whole";
/// In instructions as the front end wrote them, and in calls.
constexpr size_t maxSize = 4000, maxDepth = 3;

constexpr StringLiteral forkName = "__kmpc_fork_call";

/// flang's fork under an `if` clause has other operands.
static bool isPlainFork(const Instruction &inst) {
  return isFork(&inst) &&
         cast<CallInst>(inst).getCalledOperand()->getName() == forkName;
}

namespace {
/// Which calls start a parallel region, themselves or through small functions.
class Forks {
public:
  explicit Forks(const Module &module) {
    SmallVector<const Function *> level{module.getFunction(forkName)};
    for (size_t depth = 0; depth < maxDepth; ++depth)
      for (const Function *callee : std::exchange(level, {}))
        for (const User *user : callee->users())
          if (const auto *call = dyn_cast<CallInst>(user))
            if (const Function *caller = call->getFunction();
                !caller->isInterposable() && !callers.contains(caller) &&
                caller->getInstructionCount() < maxSize) {
              callers.insert(caller);
              level.push_back(caller);
            }
  }

  bool leadsToOne(const Instruction &inst) const {
    const auto *call = dyn_cast<CallInst>(&inst);
    return isPlainFork(inst) ||
           (call && callers.contains(call->getCalledFunction()));
  }

private:
  DenseSet<const Function *> callers;
};
} // namespace

/// Has `call`, which is to the runtime, do what it does on a team of one.
/// Returns false for those whose effect would then not be the team's.
static bool actAlone(CallInst &call) {
  StringRef name = call.getCalledOperand()->getName();
  name.consume_front("__kmpc_");
  IRBuilder<> builder(&call);
  if (name.starts_with("for_static_init_")) {
    auto *kind = dyn_cast<ConstantInt>(call.getArgOperand(2));
    if (!kind || !kind->equalsInt(staticBlocks))
      return false;
    builder.CreateStore(builder.getInt32(1), call.getArgOperand(3));
  } else if (is_contained({"single", "master", "global_thread_num"}, name)) {
    call.replaceAllUsesWith(builder.getInt32(1));
  } else if (!is_contained(
                 {"for_static_fini", "barrier", "end_single", "end_master"},
                 name)) {
    return false;
  }
  call.eraseFromParent();
  return true;
}

/// Inlines the calls that are `wanted`, and those that this brings in.
static bool inlineAll(Function &function, Value *thread,
                      function_ref<bool(Instruction &)> wanted) {
  for (inst_iterator found; (found = find_if(instructions(function), wanted)) !=
                            inst_end(function);) {
    auto *call = cast<CallInst>(&*found);
    if (isFork(call)) {
      SmallVector<Value *> arguments{thread, thread};
      append_range(arguments, drop_begin(call->args(), firstCapture));
      CallInst *direct = CallInst::Create(
          cast<Function>(call->getArgOperand(regionOperand)), arguments);
      ReplaceInstWithInst(std::exchange(call, direct), direct);
    }
    Function &callee = *call->getCalledFunction();
    InlineFunctionInfo info;
    if (findAutomaticObstacle(callee) || keepsStateOfThread(callee) ||
        callee.getFnAttribute("target-features") !=
            function.getFnAttribute("target-features") ||
        !InlineFunction(*call, info).isSuccess() ||
        function.getInstructionCount() > maxSize)
      return false;
  }
  return true;
}

/// Inlines the regions of `function`, and what leads to them.
static bool dropDirectives(Function &function, const Forks &forks) {
  IRBuilder<> builder(&function.getEntryBlock().front());
  Value *thread = builder.CreateAlloca(builder.getInt32Ty());
  builder.CreateStore(builder.getInt32(0), thread);
  auto isHelper = [&](Instruction &inst) {
    return forks.leadsToOne(inst) && !isFork(&inst);
  };
  // A construct outside the regions is for the caller's team.
  auto isOrphaned = [](Instruction &inst) {
    return calls(&inst, "__kmpc_") && !isPlainFork(inst) &&
           !calls(&inst, "__kmpc_global_thread_num");
  };
  auto isTeamWork = [&](Instruction &inst) {
    auto *call = dyn_cast<CallInst>(&inst);
    return call && call->getCalledFunction() &&
           (forks.leadsToOne(inst) || isRegion(*call->getCalledFunction()));
  };
  if (!inlineAll(function, thread, isHelper) ||
      any_of(instructions(function), isOrphaned) ||
      !inlineAll(function, thread, isTeamWork))
    return false;
  if (isFortran(*function.getParent()))
    tidyFortran(function);
  return all_of(to_vector(make_pointer_range(instructions(function))),
                [](Instruction *inst) {
                  return calls(inst, "__kmpc_")
                             ? actAlone(cast<CallInst>(*inst))
                             : !usesThreadLocal(*inst) && !inst->isAtomic();
                });
}

namespace {
struct Offer {
  Forks forks;
  function_ref<bool(Function &)> optimize;
};

/// Blocks with one way in and one way out, and their copy as a function.
class WholeLoop {
public:
  WholeLoop(BasicBlock *before, ArrayRef<BasicBlock *> blocks,
            BasicBlock *after)
      : before(before), blocks(from_range, blocks), after(after) {}

  bool tryWith(const Offer &offer);

private:
  bool defines(const Value *value) const {
    const auto *inst = dyn_cast<Instruction>(value);
    return inst && blocks.contains(inst->getParent());
  }
  bool livesInside(const AllocaInst &variable) const;
  bool isOnlyWay(const Value &input) const;
  void createFunction();
  void copyBlocks();
  void callFirst();

  BasicBlock *before;
  SetVector<const BasicBlock *, SmallVector<const BasicBlock *>> blocks;
  BasicBlock *after;
  SetVector<Value *> inputs;
  /// The function stores these through its last parameters.
  SmallVector<Instruction *> outputs;
  Function *function = nullptr;
};
} // namespace

/// Whether `variable` holds nothing on the way in or out.
bool WholeLoop::livesInside(const AllocaInst &variable) const {
  auto isInside = std::bind_front(&WholeLoop::defines, this);
  if (any_of(variable.users(), [&](const User *user) {
        return isa<LifetimeIntrinsic>(user) && isInside(user);
      }))
    return true;
  // flang marks no lifetimes, and fills a record of captures for each fork.
  return variable.isStaticAlloca() && isFortran(*variable.getModule()) &&
         all_of(variable.users(), isInside) &&
         (!isPotentiallyReachable(after, before) ||
          any_of(variable.users(), isFork));
}

/// Whether `input` is a parameter without aliases, such as Fortran's, of which
/// the code outside makes no pointer that the blocks could get.
bool WholeLoop::isOnlyWay(const Value &input) const {
  auto isHarmless = [&](const User *user) {
    if (defines(user) || isa<LoadInst>(user))
      return true;
    const auto *store = dyn_cast<StoreInst>(user);
    const Value *record =
        store ? getUnderlyingObject(store->getPointerOperand()) : nullptr;
    return isa_and_present<AllocaInst>(record) &&
           isFortran(*before->getModule()) &&
           any_of(record->users(), [&](const User *fork) {
             return isFork(fork) && !defines(fork);
           });
  };
  const auto *parameter = dyn_cast<Argument>(&input);
  return parameter && parameter->hasNoAliasAttr() &&
         all_of(input.users(), isHarmless);
}

void WholeLoop::createFunction() {
  Function &host = *before->getParent();
  for (Instruction &inst : instructions(host)) {
    if (!defines(&inst))
      continue;
    for (Value *operand : inst.operand_values())
      if (isa<Instruction, Argument>(operand) && !defines(operand))
        inputs.insert(operand);
    if (!all_of(inst.users(), std::bind_front(&WholeLoop::defines, this)))
      outputs.push_back(&inst);
  }
  IRBuilder<> builder(host.getContext());
  auto types = map_to_vector(inputs, std::mem_fn(&Value::getType));
  types.append(outputs.size(), builder.getPtrTy());
  function =
      Function::Create(FunctionType::get(builder.getInt1Ty(), types, false),
                       GlobalValue::InternalLinkage,
                       host.getName() + wholeSuffix, host.getParent());
  for (Attribute attribute : host.getAttributes().getFnAttrs())
    if (isInherited(attribute))
      function->addFnAttr(attribute);
  for (auto [input, parameter] : zip_first(inputs, function->args()))
    if (isOnlyWay(*input))
      parameter.addAttr(Attribute::NoAlias);
  // It gives names and lines, and is dropped before the function is kept.
  function->setSubprogram(host.getSubprogram());
}

void WholeLoop::copyBlocks() {
  LLVMContext &context = function->getContext();
  IRBuilder<> atStart(BasicBlock::Create(context, "", function));
  IRBuilder<> atEnd(BasicBlock::Create(context, "", function));
  ValueToValueMapTy copies;
  for (auto [input, parameter] : zip_first(inputs, function->args())) {
    copies[input] = &parameter;
    // Only the loop as written needs these in memory, for its regions.
    auto *variable = dyn_cast<AllocaInst>(input);
    if (!variable)
      continue;
    Type *type = variable->getAllocatedType();
    bool isInside = livesInside(*variable);
    if (!isInside &&
        (variable->isArrayAllocation() || !type->isSingleValueType() ||
         !onlyAccesses(*variable, /*mayWrite=*/true)))
      continue;
    Value *own = copies[input] = atStart.Insert(variable->clone());
    SmallVector<DbgVariableRecord *> records;
    findDbgUsers(variable, records);
    if (!records.empty())
      atStart.GetInsertBlock()->insertDbgRecordBefore(
          DbgVariableRecord::createDVRDeclare(own, records[0]->getVariable(),
                                              DIExpression::get(context, {}),
                                              records[0]->getDebugLoc()),
          cast<Instruction>(own)->getIterator());
    if (isInside)
      continue;
    atStart.CreateStore(atStart.CreateLoad(type, &parameter), own);
    atEnd.CreateStore(atEnd.CreateLoad(type, own), &parameter);
  }

  SmallVector<BasicBlock *> body;
  for (const BasicBlock *block : blocks)
    copies[block] =
        body.emplace_back(CloneBasicBlock(block, copies, "", function));
  copies[before] = atStart.GetInsertBlock();
  copies[after] = atEnd.GetInsertBlock();
  remapInstructionsInBlocks(body, copies);
  DenseMap<DIAssignID *, DIAssignID *> assignments;
  for (Instruction &inst : instructions(function))
    at::remapAssignID(assignments, inst);
  atStart.CreateBr(body.front());
  for (auto [output, parameter] :
       zip_equal(outputs, drop_begin(function->args(), inputs.size())))
    atEnd.CreateStore(copies[output], &parameter);
  atEnd.CreateRet(atEnd.getTrue());
}

void WholeLoop::callFirst() {
  BasicBlock *last = after->getSinglePredecessor();
  Instruction *end = before->getTerminator();
  IRBuilder<> atEntry(&before->getParent()->getEntryBlock().front()),
      builder(end);
  SmallVector<Value *> arguments(inputs.getArrayRef());
  for (Instruction *output : outputs)
    arguments.push_back(atEntry.CreateAlloca(output->getType()));
  CallInst *isDone = builder.CreateCall(function, arguments);
  MDNode *empty = MDNode::get(builder.getContext(), {});
  isDone->setMetadata(copyTag, empty);
  for (Instruction &inst : instructions(before->getParent()))
    if (defines(&inst) && isa<CallInst>(inst))
      inst.setMetadata(behindTag, empty);
  for (auto [output, slot] :
       zip_equal(outputs, drop_begin(arguments, inputs.size()))) {
    PHINode *merged = PHINode::Create(output->getType(), 2, "", after->begin());
    output->replaceUsesWithIf(
        merged, [&](Use &use) { return !defines(use.getUser()); });
    merged->addIncoming(output, last);
    merged->addIncoming(builder.CreateLoad(output->getType(), slot), before);
  }
  builder.CreateCondBr(isDone, after, end->getSuccessor(0));
  end->eraseFromParent();
}

bool WholeLoop::tryWith(const Offer &offer) {
  createFunction();
  copyBlocks();
  if (!dropDirectives(*function, offer.forks) || !offer.optimize(*function)) {
    function->eraseFromParent();
    return false;
  }
  stripDebugInfo(*function);
  callFirst();
  return true;
}

/// Whether the region of `fork` has a loop around its worksharing.
static bool holdsTimeLoop(CallInst &fork) {
  auto *region = dyn_cast<Function>(fork.getArgOperand(regionOperand));
  for (Instruction &inst : instructions(*region))
    if (auto *call = dyn_cast<CallInst>(&inst);
        call && call->getCalledFunction() &&
        isRegion(*call->getCalledFunction())) {
      region = call->getCalledFunction();
      break;
    }
  LoopInfo loops((DominatorTree(*region)));
  return any_of(instructions(*region), [&](Instruction &inst) {
    return dealsShares(inst) && loops.getLoopFor(inst.getParent());
  });
}

static void optimizeLoop(Loop &loop, const Offer &offer) {
  if (none_of(loop.blocks(), [&](BasicBlock *block) {
        return any_of(*block,
                      std::bind_front(&Forks::leadsToOne, &offer.forks));
      }))
    return;
  BasicBlock *before = loop.getLoopPreheader(), *after = loop.getExitBlock();
  if (before && after && after->getSinglePredecessor() &&
      !isa<PHINode>(after->front()) && !after->isEHPad() &&
      loop.getLoopLatch() &&
      WholeLoop(before, loop.getBlocks(), after).tryWith(offer))
    return;
  for (Loop *inner : loop)
    optimizeLoop(*inner, offer);
}

/// Offers the code from `first` to `last`, which has no branches.
static void optimizeStretch(Instruction *first, Instruction *last,
                            const Offer &offer) {
  BasicBlock *before = first->getParent();
  SmallVector<BasicBlock *> blocks{before->splitBasicBlock(first)};
  BasicBlock *after = last->getParent()->splitBasicBlock(last->getNextNode());
  while (blocks.back() != last->getParent())
    blocks.push_back(blocks.back()->getSingleSuccessor());
  WholeLoop(before, blocks, after).tryWith(offer);
}

/// The instruction after `inst`, unless control branches or joins there.
static Instruction *getNextInLine(Instruction &inst) {
  if (!inst.isTerminator())
    return inst.getNextNode();
  BasicBlock *next = inst.getParent()->getSingleSuccessor();
  return next && next->getSinglePredecessor() ? &next->front() : nullptr;
}

/// Whether the region of `fork` is a short loop and no more. Longer ones gain
/// little from being fused, and take long to model.
static bool isSweep(const CallInst &fork) {
  constexpr size_t maxSweepSize = 400;
  const auto *region = dyn_cast<Function>(fork.getArgOperand(regionOperand));
  size_t size = 0, shares = 0;
  bool reduces = false;
  for (SmallVector<const Function *> parts{region}; !parts.empty();)
    for (const Instruction &inst : instructions(parts.pop_back_val())) {
      const auto *call = dyn_cast<CallInst>(&inst);
      if (call && call->getCalledFunction() &&
          isRegion(*call->getCalledFunction()))
        parts.push_back(call->getCalledFunction());
      ++size;
      shares += dealsShares(inst);
      reduces |= calls(&inst, "__kmpc_reduce");
    }
  return size <= maxSweepSize && shares == 1 && !reduces &&
         !fork.hasMetadata(behindTag);
}

/// The last of the sweeps that follow `first` with nothing in their way.
static CallInst *findLastSweep(CallInst &first,
                               function_ref<bool(CallBase &)> mayWait) {
  constexpr size_t maxSweeps = 8;
  CallInst *last = &first;
  size_t count = 1;
  for (Instruction *inst = first.getNextNode(); inst && count < maxSweeps;
       inst = getNextInLine(*inst)) {
    auto *call = dyn_cast<CallInst>(inst);
    if (isFork(inst) && isSweep(*call)) {
      last = call;
      ++count;
    } else if (isa<AllocaInst>(inst) ||
               (call && !isa<IntrinsicInst>(call) &&
                !calls(call, "__kmpc_global_thread_num") && !mayWait(*call))) {
      break;
    }
  }
  return last;
}

/// flang fills a record of captures in the block of a fork.
static Instruction *findStart(CallInst &fork) {
  return isFortran(*fork.getModule())
             ? &*fork.getParent()->getFirstNonPHIOrDbgOrAlloca()
             : &fork;
}

void optimizeWholeLoops(Module &module, function_ref<bool(CallBase &)> mayWait,
                        function_ref<bool(Function &)> optimize) {
  if (!module.getFunction(forkName))
    return;
  Offer offer{Forks(module), optimize};
  for (Function *function : to_vector(make_pointer_range(module))) {
    if (function->isDeclarationForLinker() || isRegion(*function) ||
        findAutomaticObstacle(*function))
      continue;
    LoopInfo loops((DominatorTree(*function)));
    // `num_threads` and its kin leave a request for the next fork.
    bool hasClauses = any_of(instructions(function), [](Instruction &inst) {
      return calls(&inst, "__kmpc_push_");
    });
    SmallVector<CallInst *> forks;
    for (Instruction &inst : instructions(function))
      if (isFork(&inst) && !hasClauses)
        forks.push_back(cast<CallInst>(&inst));
    for (Loop *nest : loops)
      optimizeLoop(*nest, offer);
    for (ArrayRef<CallInst *> rest = forks; !rest.empty();
         rest = rest.drop_front()) {
      CallInst *first = rest.front();
      CallInst *last = isSweep(*first) ? findLastSweep(*first, mayWait) : first;
      if (last != first || holdsTimeLoop(*first))
        optimizeStretch(findStart(*first), last, offer);
      if (is_contained(rest, last))
        rest = rest.drop_until([&](CallInst *fork) { return fork == last; });
    }
  }
}

bool isBehindWholeLoop(const Loop &loop) {
  auto has = [&](StringRef tag) {
    return any_of(loop.blocks(), [&](const BasicBlock *block) {
      return any_of(*block, [&](const Instruction &inst) {
        return isa<CallInst>(inst) && inst.hasMetadata(tag);
      });
    });
  };
  return has(behindTag) && !has(copyTag);
}

} // namespace llvm::nu
