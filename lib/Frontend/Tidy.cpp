//===- Tidy.cpp - Clears away what abstractions leave in loops ------------===//

#include "Tidy.h"

#include "Bailouts.h"
#include "DirectedLoops.h"
#include "Effects.h"
#include "Fortran/Fortran.h"
#include "OpenMP/OpenMP.h"
#include "SourceNames.h"

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/MemorySSA.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/SSAUpdater.h"
#include "llvm/Transforms/Utils/UnrollLoop.h"

namespace llvm::nu {

using namespace PatternMatch;

/// Erases the writes to `variable` if nothing else uses it.
static void eraseIfUnread(AllocaInst &variable) {
  SmallVector<Use *> uses(make_pointer_range(variable.uses()));
  SmallVector<Instruction *> writes;
  while (!uses.empty()) {
    Use *use = uses.pop_back_val();
    auto *user = cast<Instruction>(use->getUser());
    bool isTarget = isa<StoreInst>(user)
                        ? use->getOperandNo() == 1
                        : isa<MemIntrinsic, LifetimeIntrinsic>(user) &&
                              use->getOperandNo() == 0;
    if (isa<GetElementPtrInst>(user))
      append_range(uses, make_pointer_range(user->uses()));
    else if (isTarget && !user->isVolatile() && !user->isAtomic())
      writes.push_back(user);
    else
      return;
  }
  for (Instruction *write : writes)
    write->eraseFromParent();
}

void eraseIdleStorage(Function &function) {
  SmallVector<AllocaInst *> variables;
  SmallVector<Instruction *> restores;
  bool grows = false;
  for (Instruction &inst : instructions(function)) {
    if (auto *variable = dyn_cast<AllocaInst>(&inst)) {
      variables.push_back(variable);
      grows |= !variable->getParent()->isEntryBlock();
    } else if (match(&inst, m_Intrinsic<Intrinsic::stackrestore>())) {
      restores.push_back(&inst);
    }
  }
  for (AllocaInst *variable : variables)
    eraseIfUnread(*variable);
  for (Instruction *restore : restores) {
    auto *save = dyn_cast<IntrinsicInst>(restore->getOperand(0));
    if (!save || (grows && (save->getParent() != restore->getParent() ||
                            any_of(make_range(save->getIterator(),
                                              restore->getIterator()),
                                   IsaPred<AllocaInst>))))
      continue;
    restore->eraseFromParent();
    RecursivelyDeleteTriviallyDeadInstructions(save);
  }
}

/// Whether `pointer` is a choice between two of the `valid` addresses.
static bool isCovered(Value *pointer, Type *type,
                      const DenseSet<std::pair<Value *, Type *>> &valid) {
  auto *choice = dyn_cast<SelectInst>(pointer);
  return choice && valid.contains({choice->getTrueValue(), type}) &&
         valid.contains({choice->getFalseValue(), type});
}

static Value *loadChoice(LoadInst &load, Value *pointer,
                         const DenseSet<std::pair<Value *, Type *>> &valid) {
  IRBuilder<> builder(&load);
  if (!isCovered(pointer, load.getType(), valid)) {
    Instruction *copy = builder.Insert(load.clone());
    copy->dropUnknownNonDebugMetadata(LLVMContext::MD_tbaa);
    copy->setOperand(0, pointer);
    return copy;
  }
  auto *choice = cast<SelectInst>(pointer);
  Value *ifTrue = loadChoice(load, choice->getTrueValue(), valid);
  return builder.CreateSelect(choice->getCondition(), ifTrue,
                              loadChoice(load, choice->getFalseValue(), valid));
}

bool selectLoadedValues(Function &function) {
  // Choices among choices could otherwise double at each level.
  constexpr unsigned maxPerBlock = 16;
  bool changed = false;
  for (BasicBlock &block : function) {
    DenseSet<std::pair<Value *, Type *>> valid;
    unsigned count = 0;
    for (Instruction &inst : make_early_inc_range(block)) {
      if (isOpaqueCall(inst))
        valid.clear();
      Value *pointer = getLoadStorePointerOperand(&inst);
      if (!pointer || inst.isVolatile() || inst.isAtomic())
        continue;
      valid.insert({pointer, getLoadStoreType(&inst)});
      auto *load = dyn_cast<LoadInst>(&inst);
      if (!load || !isCovered(pointer, load->getType(), valid) ||
          ++count > maxPerBlock)
        continue;
      load->replaceAllUsesWith(loadChoice(*load, pointer, valid));
      load->eraseFromParent();
      changed = true;
    }
  }
  return changed;
}

/// The call that `loop` was inlined at, or null.
static DILocation *getCall(const Loop &loop) {
  DebugLoc start = loop.getStartLoc();
  return start ? start.getInlinedAt() : nullptr;
}

bool unrollSmallVectors(Function &function, FunctionAnalysisManager &manager) {
  constexpr unsigned maxIterations = 4, maxInstructions = 100;
  // Directives count loops, and cuts must not be copied.
  if (any_of(instructions(function),
             [](Instruction &inst) { return isMarker(inst); }))
    return false;
  auto &loops = manager.getResult<LoopAnalysis>(function);
  SmallVector<Loop *> candidates = loops.getLoopsInPreorder();
  erase_if(candidates, [](Loop *loop) {
    size_t size = 0;
    for (BasicBlock *block : loop->blocks())
      size += block->size();
    return !loop->isInnermost() || loop->isOutermost() ||
           size > maxInstructions ||
           !(isArrayExpression(*loop) ||
             getCall(*loop) != getCall(*loop->getParentLoop()));
  });
  if (candidates.empty())
    return false;

  auto &dominators = manager.getResult<DominatorTreeAnalysis>(function);
  auto &evolution = manager.getResult<ScalarEvolutionAnalysis>(function);
  auto &assumptions = manager.getResult<AssumptionAnalysis>(function);
  bool changed = false;
  for (Loop *loop : candidates) {
    // The test at the top runs once more than the body.
    unsigned tests = evolution.getSmallConstantTripCount(loop);
    if (tests == 0 || tests > maxIterations + 1)
      continue;
    changed = true;
    simplifyLoop(loop, &dominators, &loops, &evolution, &assumptions, nullptr,
                 /*PreserveLCSSA=*/false);
    formLCSSARecursively(*loop->getOutermostLoop(), dominators, &loops,
                         &evolution);
    UnrollLoop(loop, {.Count = tests, .Force = true}, &loops, &evolution,
               &dominators, &assumptions,
               &manager.getResult<TargetIRAnalysis>(function), nullptr,
               /*PreserveLCSSA=*/true);
  }
  return changed;
}

/// Whether `store` gives a named variable a loop's next value.
static bool isCount(StoreInst &store, const LoopInfo &loops) {
  Value *pointer = store.getPointerOperand(), *value = store.getValueOperand();
  if (!store.isSimple() || !value->getType()->isIntegerTy() ||
      (!isa<AllocaInst, GlobalVariable>(
           pointer->stripInBoundsConstantOffsets()) &&
       !isLoneCapture(*pointer)))
    return false;
  // Fortran's loops keep count themselves, and store a copy.
  PHINode *counter = nullptr;
  if (Value *wide = nullptr; match(value, m_TruncOrSelf(m_Value(wide))) &&
                             (counter = dyn_cast<PHINode>(wide)))
    return loops.isLoopHeader(counter->getParent()) && hasSourceName(*counter);
  Loop *loop = loops.getLoopFor(store.getParent());
  auto isRead = [&](Instruction &inst) {
    return match(&inst, m_Load(m_Specific(pointer)));
  };
  return loop->isLoopLatch(store.getParent()) &&
         match(value, m_Add(m_Value(), m_ConstantInt())) &&
         any_of(*loop->getHeader(), isRead);
}

/// The accesses of `loop` to the counter, unless others may reach it too.
static SmallVector<Instruction *> findAccesses(StoreInst &count, Loop &loop,
                                               AAResults &aliases) {
  Value *pointer = count.getPointerOperand();
  auto *global = dyn_cast<GlobalVariable>(pointer);
  bool isHidden =
      isLoneCapture(*pointer) ||
      (global && global->hasLocalLinkage() &&
       all_of(global->uses(), [](Use &use) {
         return isa<LoadInst>(use.getUser()) ||
                (isa<StoreInst>(use.getUser()) && use.getOperandNo() == 1);
       }));
  SmallVector<Instruction *> accesses;
  for (BasicBlock *block : loop.blocks()) {
    for (Instruction &inst : *block) {
      if (getLoadStorePointerOperand(&inst) == pointer) {
        if (inst.isVolatile() || inst.isAtomic() ||
            getLoadStoreType(&inst) != getLoadStoreType(&count))
          return {};
        accesses.push_back(&inst);
      } else if (inst.isAtomic() ||
                 (!isHidden && inst.mayReadOrWriteMemory() &&
                  isModOrRefSet(aliases.getModRefInfo(
                      &inst, MemoryLocation::get(&count))))) {
        return {};
      }
    }
  }
  return accesses;
}

namespace {
/// Loads a variable before a loop and stores it afterwards.
class CounterPromoter : public LoadAndStorePromoter {
public:
  CounterPromoter(ArrayRef<const Instruction *> accesses, SSAUpdater &updater,
                  StoreInst &count, Loop &loop)
      : LoadAndStorePromoter(accesses, updater), count(count), loop(loop) {
    IRBuilder<> builder(loop.getLoopPreheader()->getTerminator());
    first = builder.CreateAlignedLoad(
        getLoadStoreType(&count), count.getPointerOperand(), count.getAlign());
    first->setAAMetadata(count.getAAMetadata());
    updater.AddAvailableValue(loop.getLoopPreheader(), first);
  }

  void doExtraRewritesBeforeFinalDeletion() override {
    SmallVector<BasicBlock *> exits;
    loop.getUniqueExitBlocks(exits);
    for (BasicBlock *exit : exits) {
      Value *last = SSA.GetValueInMiddleOfBlock(exit);
      auto *store = cast<StoreInst>(count.clone());
      store->setOperand(0, last);
      store->insertBefore(exit->getFirstInsertionPt());
      stores.push_back(store);
    }
  }

  LoadInst *first;
  SmallVector<StoreInst *> stores;

private:
  StoreInst &count;
  Loop &loop;
};
} // namespace

static void promote(StoreInst &count, ArrayRef<Instruction *> accesses,
                    Loop &loop, LoopInfo &loops) {
  Value *pointer = count.getPointerOperand();
  std::string name = getVariableName(pointer, *count.getFunction());
  SmallVector<PHINode *> phis;
  SSAUpdater updater(&phis);
  CounterPromoter promoter(to_vector_of<const Instruction *>(accesses), updater,
                           count, loop);
  promoter.run(to_vector(accesses));
  for (PHINode *phi : phis)
    setSourceName(*phi, name);
  if (isa<AllocaInst>(getUnderlyingObject(pointer)))
    return;
  // Another thread may own a global that the loop happens to leave alone.
  for (StoreInst *store : promoter.stores) {
    // A branch would hide that the program ends here.
    if (isDoomed(store->getParent()))
      continue;
    IRBuilder<> builder(store);
    Value *differs = builder.CreateFreeze(
        builder.CreateICmpNE(store->getValueOperand(), promoter.first));
    store->moveBefore(SplitBlockAndInsertIfThen(differs, store, false, nullptr,
                                                nullptr, &loops)
                          ->getIterator());
  }
}

static void promoteCounters(Loop &loop, LoopInfo &loops, AAResults &aliases) {
  if (!loop.isLoopSimplifyForm() ||
      any_of(loop.blocks(),
             [](BasicBlock *block) { return any_of(*block, isOpaqueCall); })) {
    for (Loop *inner : loop)
      promoteCounters(*inner, loops, aliases);
    return;
  }
  MapVector<Value *, StoreInst *> counts;
  for (BasicBlock *block : loop.blocks())
    for (Instruction &inst : *block)
      if (auto *store = dyn_cast<StoreInst>(&inst);
          store && loop.isLoopInvariant(store->getPointerOperand()) &&
          isCount(*store, loops))
        counts.try_emplace(store->getPointerOperand(), store);
  for (StoreInst *count : make_second_range(counts))
    if (auto accesses = findAccesses(*count, loop, aliases); !accesses.empty())
      promote(*count, accesses, loop, loops);
}

void promoteCounters(Function &function, AAResults &aliases) {
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  if (none_of(instructions(function), [&](Instruction &inst) {
        return isa<StoreInst>(inst) && loops.getLoopFor(inst.getParent()) &&
               isCount(cast<StoreInst>(inst), loops);
      }))
    return;
  for (Loop *nest : to_vector(loops))
    simplifyLoop(nest, &dominators, &loops, nullptr, nullptr, nullptr,
                 /*PreserveLCSSA=*/false);
  for (Loop *nest : loops)
    promoteCounters(*nest, loops, aliases);
}

void reuseFields(Function &function, AAResults &aliases) {
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  MemorySSA memory(function, &aliases, &dominators);
  // An object, an offset, a type and the last access that may have written.
  using Field = std::tuple<Value *, int64_t, Type *, MemoryAccess *>;
  DenseMap<Field, SmallVector<Instruction *, 1>> known;
  SmallVector<Instruction *> dead;
  for (DomTreeNode *node : depth_first(&dominators)) {
    for (Instruction &inst : *node->getBlock()) {
      Value *pointer = getLoadStorePointerOperand(&inst);
      if (!pointer || inst.isVolatile() || inst.isAtomic() ||
          !getLoadStoreType(&inst)->isIntOrPtrTy())
        continue;
      int64_t offset = 0;
      Value *object = GetPointerBaseWithConstantOffset(pointer, offset,
                                                       inst.getDataLayout());
      if (isa<GetElementPtrInst, PHINode>(object))
        continue;
      bool isLoad = isa<LoadInst>(inst);
      auto &sources =
          known[{object, offset, getLoadStoreType(&inst),
                 isLoad ? memory.getWalker()->getClobberingMemoryAccess(&inst)
                        : memory.getMemoryAccess(&inst)}];
      auto *source = find_if(sources, [&](Instruction *earlier) {
        Loop *loop = loops.getLoopFor(earlier->getParent());
        return dominators.dominates(earlier, &inst) &&
               (!loop || (isa<LoadInst>(earlier) && loop->contains(&inst)));
      });
      if (source == sources.end()) {
        sources.push_back(&inst);
        continue;
      }
      if (isa<LoadInst>(*source))
        combineMetadataForCSE(*source, &inst, /*DoesKMove=*/false);
      inst.replaceAllUsesWith(
          isa<LoadInst>(*source) ? *source : (*source)->getOperand(0));
      dead.push_back(&inst);
    }
  }
  for (Instruction *load : dead)
    load->eraseFromParent();
}

} // namespace llvm::nu
