//===- Temporaries.cpp - Arrays that live within one iteration ------------===//

#include "Temporaries.h"

#include "Bailouts.h"
#include "Fortran/Fortran.h"
#include "SourceNames.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

namespace llvm::nu {

using namespace PatternMatch;

constexpr StringLiteral temporaryKind = "nu.temporary";
constexpr StringLiteral withoutThrow = "RKSt9nothrow_t";

/// The name of the library's function that `value` calls, or nothing.
static StringRef getCallee(const Value *value) {
  const auto *call = dyn_cast<CallBase>(value);
  const Function *callee = call ? call->getCalledFunction() : nullptr;
  // The program's own `operator new` may be left out too, if clang says so.
  return callee && !call->isNoBuiltin() &&
                 (callee->isDeclaration() ||
                  call->hasFnAttr(Attribute::Builtin))
             ? callee->getName()
             : "";
}

static bool allocates(const Value *value) {
  StringRef callee = getCallee(value);
  callee.consume_back(withoutThrow);
  return is_contained({"malloc", "calloc", "_Znwm", "_Znam"}, callee);
}

static bool releases(const Value *value) {
  return is_contained({"free", "_ZdlPv", "_ZdaPv", "_ZdlPvm", "_ZdaPvm"},
                      getCallee(value));
}

bool isAllocatorCall(const CallBase &call) {
  return allocates(&call) || releases(&call);
}

/// Inlines the standard library's calls on the way out of `nest`, so that no
/// container of its body has its address taken.
static bool inlineCleanups(Loop &nest) {
  constexpr unsigned maxInlined = 200;
  auto isDeclaredInside = [&](Value *argument) {
    auto *variable = dyn_cast<AllocaInst>(getUnderlyingObject(argument));
    return variable && any_of(variable->users(), [&](User *user) {
             return isa<LifetimeIntrinsic>(user) &&
                    nest.contains(cast<Instruction>(user));
           });
  };
  SmallVector<CallBase *> calls;
  for (Instruction &inst : instructions(nest.getHeader()->getParent()))
    if (auto *call = dyn_cast<CallInst>(&inst);
        call && !nest.contains(call) && any_of(call->args(), isDeclaredInside))
      calls.push_back(call);
  unsigned count = 0;
  while (!calls.empty() && count < maxInlined) {
    CallBase *call = calls.pop_back_val();
    Function *callee = call->getCalledFunction();
    InlineFunctionInfo info;
    if (!callee || callee->isDeclaration() || callee->isInterposable() ||
        !isAllStandardLibrary(*callee) ||
        !InlineFunction(*call, info, /*MergeAttributes=*/true).isSuccess())
      continue;
    ++count;
    append_range(calls, info.InlinedCallSites);
  }
  return count > 0;
}

/// Has `allocation` return null where it would throw, and throw on a branch
/// after it. That branch is a bailout.
static void separateThrow(InvokeInst &allocation) {
  IRBuilder<> builder(&allocation);
  Module &module = *allocation.getModule();
  CallInst *attempt = builder.CreateCall(
      module.getOrInsertFunction((getCallee(&allocation) + withoutThrow).str(),
                                 builder.getPtrTy(), builder.getInt64Ty(),
                                 builder.getPtrTy()),
      {allocation.getArgOperand(0),
       module.getOrInsertGlobal("_ZSt7nothrow", builder.getInt8Ty())});
  attempt->setDoesNotThrow();
  attempt->addFnAttr(Attribute::Builtin);
  attempt->addRetAttr(Attribute::NoAlias);
  allocation.replaceAllUsesWith(attempt);
  Value *hasFailed = builder.CreateIsNull(attempt);

  BasicBlock *block = allocation.getParent();
  BasicBlock *next = SplitEdge(block, allocation.getNormalDest());
  BasicBlock *failure = SplitBlock(block, &allocation);
  ReplaceInstWithInst(block->getTerminator(),
                      BranchInst::Create(failure, next, hasFailed));
  // No allocator has this much, and the call must not be left out.
  allocation.setArgOperand(0, builder.getInt64(-1));
  allocation.removeFnAttr(Attribute::Builtin);
  allocation.setAttributes(allocation.getAttributes().removeAttributesAtIndex(
      builder.getContext(), AttributeList::ReturnIndex));
  allocation.setNormalDest(
      BasicBlock::Create(builder.getContext(), "", block->getParent()));
  new UnreachableInst(builder.getContext(), allocation.getNormalDest());
  next->replacePhiUsesWith(failure, block);
}

/// Reads the fields of a descriptor from what it was built of.
static bool seeThroughDescriptors(Loop &nest) {
  bool changed = false;
  for (BasicBlock *block : nest.blocks()) {
    for (Instruction &inst : make_early_inc_range(*block)) {
      auto *field = dyn_cast<ExtractValueInst>(&inst);
      if (Value *value = field ? FindInsertedValue(field->getAggregateOperand(),
                                                   field->getIndices())
                               : nullptr) {
        field->replaceAllUsesWith(value);
        changed = true;
      }
    }
  }
  return changed;
}

bool exposeTemporaries(Function &function) {
  if (none_of(make_pointer_range(instructions(function)), allocates))
    return false;
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  SetVector<Loop *> nests;
  SmallVector<InvokeInst *> throwing;
  for (Instruction &inst : instructions(function)) {
    Loop *loop = loops.getLoopFor(inst.getParent());
    if (!loop || !allocates(&inst))
      continue;
    nests.insert(loop->getOutermostLoop());
    if (auto *invoke = dyn_cast<InvokeInst>(&inst);
        invoke && is_contained({"_Znwm", "_Znam"}, getCallee(invoke)))
      throwing.push_back(invoke);
  }
  // A loop with other calls is not raised anyway.
  auto isBlocked = [](Loop *nest) {
    return any_of(nest->blocks(), [](BasicBlock *block) {
      return isa<InvokeInst>(block->getTerminator()) &&
             !allocates(block->getTerminator());
    });
  };
  erase_if(throwing, [&](InvokeInst *invoke) {
    return isBlocked(loops.getLoopFor(invoke->getParent()));
  });
  bool changed = !throwing.empty();
  for (Loop *nest : nests)
    changed |= seeThroughDescriptors(*nest);
  // From here on the loops lack the new blocks, which are outside them.
  for (Loop *nest : nests)
    changed |= inlineCleanups(*nest);
  for (InvokeInst *invoke : throwing)
    separateThrow(*invoke);
  return changed;
}

Value *findNullTested(Value *value) {
  Value *tested = nullptr;
  CmpPredicate test;
  return match(value,
               m_ICmp(test,
                      m_CombineOr(m_PtrToInt(m_Value(tested)), m_Value(tested)),
                      m_Zero())) &&
                 ICmpInst::isEquality(test) && tested->getType()->isPointerTy()
             ? tested
             : nullptr;
}

/// The one allocation that `pointer` is from where it is not null; or null.
static Instruction *findAllocation(Value *pointer) {
  constexpr unsigned maxDepth = 20;
  SmallVector<const Value *> objects;
  getUnderlyingObjects(pointer, objects, nullptr, maxDepth);
  erase_if(objects, IsaPred<ConstantPointerNull, UndefValue>);
  return objects.size() == 1
             ? dyn_cast<Instruction>(const_cast<Value *>(objects.front()))
             : nullptr;
}

/// Whether `value` is an integer on its way out of a loop in closed form.
static bool leavesLoop(const Value *value) {
  const auto *phi = dyn_cast<PHINode>(value);
  return phi && phi->getNumIncomingValues() == 1 &&
         phi->getType()->isIntegerTy();
}

/// Whether the address that `use` reads is gone after it, or lives on only as a
/// distance within `allocation`.
static bool isCompared(Use &use, Instruction &allocation,
                       const DominatorTree &dominators) {
  auto *user = cast<Instruction>(use.getUser());
  auto isWithin = [&](Value *value) {
    while (leavesLoop(value))
      value = cast<PHINode>(value)->getIncomingValue(0);
    match(value, m_PtrToInt(m_Value(value)));
    return value->getType()->isPointerTy() &&
           findAllocation(value) == &allocation;
  };
  if (isa<PtrToIntInst>(user) || leavesLoop(user))
    return all_of(user->uses(), [&](Use &next) {
      return !dominators.isReachableFromEntry(
                 cast<Instruction>(next.getUser())->getParent()) ||
             isCompared(next, allocation, dominators);
    });
  return findNullTested(user) ||
         ((isa<ICmpInst>(user) || user->getOpcode() == Instruction::Sub) &&
          all_of(user->operand_values(), isWithin));
}

std::optional<TemporaryUses> findUses(Instruction &allocation,
                                      const LoopInfo &loops,
                                      const DominatorTree &dominators) {
  const Loop *loop = loops.getLoopFor(allocation.getParent());
  // Fortran's subscripts are found without a choice between pointers.
  bool isPlain = isFortran(*allocation.getModule());
  TemporaryUses found{nullptr, allocation.getParent()};
  SetVector<Value *> pointers;
  pointers.insert(&allocation);
  for (size_t next = 0; next < pointers.size(); ++next) {
    for (Use &use : pointers[next]->uses()) {
      auto *user = cast<Instruction>(use.getUser());
      if (!dominators.isReachableFromEntry(user->getParent()))
        continue;
      if (!loop->contains(user) || user->getParent() == loop->getHeader())
        return std::nullopt;
      found.home =
          dominators.findNearestCommonDominator(found.home, user->getParent());
      if (isa<GetElementPtrInst>(user) ||
          (!isPlain && isa<PHINode, SelectInst>(user) &&
           findAllocation(user) == &allocation)) {
        pointers.insert(user);
      } else if (use.getOperandNo() == isa<StoreInst>(user) &&
                 isa<LoadInst, StoreInst>(user)) {
        Type *type = getLoadStoreType(user);
        found.element = found.element ? found.element : type;
        if (!(type->isIntegerTy() || type->isFloatingPointTy()) ||
            (isPlain ? type != found.element
                     : type->getScalarSizeInBits() !=
                           found.element->getScalarSizeInBits()))
          return std::nullopt;
      } else if (releases(user)
                     ? loops.getLoopFor(user->getParent()) != loop
                     : !isa<LifetimeIntrinsic>(user) &&
                           !isCompared(use, allocation, dominators) &&
                           (isPlain || !isa<MemSetInst, MemCpyInst>(user))) {
        return std::nullopt;
      }
    }
  }
  if (!found.element || found.home == loop->getHeader() ||
      loops.getLoopFor(found.home) != loop ||
      (isPlain && getCallee(&allocation) == "calloc"))
    return std::nullopt;
  return found;
}

static void mark(Instruction &inst) {
  inst.setMetadata(temporaryKind, MDNode::get(inst.getContext(), {}));
}

/// Marks the save of the stack before an array of variable length, and its
/// restores, if they are all in its loop.
static void markStackSave(Instruction &save, const LoopInfo &loops,
                          const DominatorTree &dominators) {
  auto users = map_to_vector(save.users(), CastTo<Instruction>);
  erase_if(users, [&](Instruction *user) {
    return !dominators.isReachableFromEntry(user->getParent());
  });
  if (!all_of(users, [&](Instruction *user) {
        return match(user, m_Intrinsic<Intrinsic::stackrestore>()) &&
               loops.getLoopFor(user->getParent()) ==
                   loops.getLoopFor(save.getParent());
      }))
    return;
  mark(save);
  for (Instruction *restore : users)
    mark(*restore);
}

void markTemporaries(const LoopInfo &loops, const DominatorTree &dominators) {
  SmallVector<Instruction *> instructions;
  for (Loop *nest : loops)
    for (BasicBlock *block : nest->blocks())
      append_range(instructions, make_pointer_range(*block));
  SmallPtrSet<Loop *, 4> withArrays;
  for (Instruction *inst : instructions) {
    if (!(isa<AllocaInst>(inst) || (allocates(inst) && isa<CallInst>(inst))) ||
        !findUses(*inst, loops, dominators))
      continue;
    mark(*inst);
    if (isa<AllocaInst>(inst))
      withArrays.insert(loops.getLoopFor(inst->getParent()));
  }
  for (Instruction *inst : instructions) {
    if (releases(inst) && findTemporary(inst->getOperand(0)))
      mark(*inst);
    if (match(inst, m_Intrinsic<Intrinsic::stacksave>()) &&
        withArrays.contains(loops.getLoopFor(inst->getParent())))
      markStackSave(*inst, loops, dominators);
  }
}

bool isTemporary(const Value &value) {
  const auto *inst = dyn_cast<Instruction>(&value);
  return inst && inst->hasMetadata(temporaryKind);
}

Instruction *findTemporary(Value *pointer) {
  Instruction *allocation = findAllocation(pointer);
  return allocation && isTemporary(*allocation) ? allocation : nullptr;
}

} // namespace llvm::nu
