//===- DeferWriteBacks.cpp - Keeps arrays on the device between nests -----===//

#include "DeferWriteBacks.h"

#include "Effects.h"

#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"

namespace llvm::nu {

constexpr StringLiteral writeBackName = "__nu_write_back";
constexpr StringLiteral writeBackResidentName = "__nu_write_back_resident";

static StringRef getCalleeName(const Instruction &inst) {
  const auto *call = dyn_cast<CallInst>(&inst);
  return call && call->getCalledFunction()
             ? call->getCalledFunction()->getName()
             : "";
}

static SmallVector<Instruction *> findCalls(Function &function,
                                            StringRef name) {
  return filter_to_vector(
      make_pointer_range(instructions(function)),
      [&](Instruction *inst) { return getCalleeName(*inst) == name; });
}

/// Whether an instruction of a compiled nest works on the user's memory.
static bool touchesArrays(const Instruction &inst) {
  if (const Value *address = getLoadStorePointerOperand(&inst))
    return !isa<AllocaInst>(getUnderlyingObject(address));
  StringRef callee = getCalleeName(inst);
  return inst.mayReadOrWriteMemory() && !inst.isLifetimeStartOrEnd() &&
         (!callee.starts_with("__nu_") || callee == "__nu_parallel");
}

/// Whether `nest` is offloaded as a whole, and so announces what the host does
/// in it. Directives may offload an inner loop alone.
static bool announcesAllAccesses(Function &nest) {
  SmallVector<Instruction *> starts = findCalls(nest, "__nu_can_offload");
  SmallVector<Instruction *> ends = findCalls(nest, writeBackName);
  if (ends.empty())
    return false;
  DominatorTree dominators(nest);
  SmallPtrSet<const BasicBlock *, 16> after;
  for (Instruction *end : ends)
    for (const BasicBlock *next : successors(end->getParent()))
      after.insert_range(depth_first(next));
  return none_of(instructions(nest), [&](const Instruction &inst) {
    auto precedes = [&](const Instruction *call) {
      return dominators.dominates(call, &inst);
    };
    return touchesArrays(inst) &&
           (none_of(starts, precedes) || any_of(ends, precedes) ||
            after.contains(inst.getParent()));
  });
}

namespace {

/// Follows control from the calls of offloaded nests in one function, for as
/// long as the device may hold the only copy of something.
class Deferrer {
public:
  Deferrer(Function &function, ArrayRef<Instruction *> calls)
      : calls(calls), dominators(function), loops(dominators) {}

  void run();

private:
  bool holdsCall(const Loop *loop) const {
    return loop && any_of(calls, [&](Instruction *call) {
             return loop->contains(call);
           });
  }
  bool announce(Instruction &inst) const;
  bool staysOnDevice(Instruction &inst) const;

  ArrayRef<Instruction *> calls;
  DominatorTree dominators;
  LoopInfo loops;
};

} // namespace

static void callRuntime(Instruction &before, StringRef name,
                        ArrayRef<Value *> arguments = {}) {
  IRBuilder<> builder(&before);
  auto *type =
      FunctionType::get(builder.getVoidTy(),
                        map_to_vector(arguments, std::mem_fn(&Value::getType)),
                        /*isVarArg=*/false);
  builder
      .CreateCall(before.getModule()->getOrInsertFunction(name, type),
                  arguments)
      ->setDoesNotThrow();
}

/// Announces a plain load or store that lies between launches.
bool Deferrer::announce(Instruction &inst) const {
  Value *address = getLoadStorePointerOperand(&inst);
  if (!address || inst.isAtomic() || inst.isVolatile() ||
      getLoadStoreAddressSpace(&inst) != 0 ||
      !holdsCall(loops.getLoopFor(inst.getParent())))
    return false;
  IRBuilder<> builder(&inst);
  Value *bytes = builder.CreateTypeSize(
      builder.getInt64Ty(),
      inst.getDataLayout().getTypeStoreSize(getLoadStoreType(&inst)));
  callRuntime(inst,
              isa<LoadInst>(inst) ? "__nu_host_reads" : "__nu_host_writes",
              {address, builder.getInt64(0), bytes});
  return true;
}

/// Whether control may pass `inst` before the write-back.
bool Deferrer::staysOnDevice(Instruction &inst) const {
  if (!inst.isTerminator())
    return (!inst.mayReadOrWriteMemory() && !inst.mayHaveSideEffects()) ||
           is_contained(calls, &inst) || isHarmless(inst) || announce(inst);
  // A loop of the host's own must not pay in each iteration.
  return isa<BranchInst, SwitchInst>(inst) &&
         all_of(successors(&inst), [&](const BasicBlock *next) {
           const Loop *loop = loops.getLoopFor(next);
           return !loop || holdsCall(loop);
         });
}

void Deferrer::run() {
  SetVector<Instruction *> reached(calls.begin(), calls.end());
  for (size_t next = 0; next < reached.size(); ++next) {
    Instruction &inst = *reached[next];
    // A call that was inserted here shows that what follows has been reached.
    if (getCalleeName(inst).starts_with("__nu_host_") ||
        getCalleeName(inst).starts_with(writeBackName))
      continue;
    if (!staysOnDevice(inst))
      callRuntime(inst, writeBackName);
    else if (!inst.isTerminator())
      reached.insert(inst.getNextNode());
    else
      for (BasicBlock *block : successors(&inst))
        reached.insert(&*block->getFirstNonPHIIt());
  }
}

/// The original loops also run where the caller gives up before it calls
/// `nest`.
static void writeBackBeforeOriginal(Function &nest) {
  if (findCalls(nest, "__nu_can_offload").empty())
    return;
  for (User *call : nest.users())
    callRuntime(*cast<CallInst>(call)
                     ->getParent()
                     ->getTerminator()
                     ->getSuccessor(1)
                     ->getFirstInsertionPt(),
                writeBackResidentName);
}

void deferWriteBacks(ArrayRef<Function *> nests) {
  MapVector<Function *, SmallVector<Instruction *>> calls;
  for (Function *nest : nests) {
    writeBackBeforeOriginal(*nest);
    if (!announcesAllAccesses(*nest))
      continue;
    for (Instruction *writeBack : findCalls(*nest, writeBackName))
      writeBack->eraseFromParent();
    for (User *user : nest->users())
      calls[cast<CallInst>(user)->getFunction()].push_back(
          cast<CallInst>(user));
  }
  for (auto &[caller, own] : calls)
    Deferrer(*caller, own).run();
}

void deferWriteBacksAfter(Function &host, ArrayRef<Instruction *> launches) {
  Deferrer(host, launches).run();
}

} // namespace llvm::nu
