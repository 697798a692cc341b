//===- Effects.cpp - What instructions do besides computing ---------------===//

#include "Effects.h"

#include "Facts.h"
#include "Fortran/Fortran.h"

#include "llvm/IR/IntrinsicInst.h"

namespace llvm::nu {

bool isHint(const Instruction &inst) {
  return isa<AssumeInst, LifetimeIntrinsic, NoAliasScopeDeclInst>(inst) ||
         isMarker(inst);
}

/// The functions of <math.h> whose effects LLVM does not state.
static bool isUnmarkedMathCall(const CallBase &call) {
  static constexpr StringLiteral names[] = {
      "erfc",    "exp10", "j0",     "j1", "jn", "llrint",
      "llround", "lrint", "lround", "y0", "y1", "yn"};
  const Function &callee = *call.getCalledFunction();
  StringRef name = callee.getName();
  name.consume_back("f");
  // The header promises that they do not throw, which a namesake would not.
  return callee.isDeclaration() && call.doesNotThrow() && !call.isNoBuiltin() &&
         is_contained(names, name);
}

bool takesNumbers(const CallBase &call) {
  const Function *callee = call.getCalledFunction();
  if (!callee || callee->isIntrinsic() || callee->isVarArg() ||
      call.getCallingConv() != CallingConv::C)
    return false;
  // Narrower integers would need the extension attributes of the target's ABI.
  auto isNumber = [](Type *type) {
    return type->isFloatTy() || type->isDoubleTy() || type->isIntegerTy(32) ||
           type->isIntegerTy(64);
  };
  return all_of(callee->getFunctionType()->subtypes(), isNumber);
}

bool isMathCall(const CallBase &call) {
  if (!takesNumbers(call))
    return false;
  const Function *callee = call.getCalledFunction();
  if (isAssumedPure(call) || isUnmarkedMathCall(call))
    return true;
  return callee->isDeclaration() && call.doesNotThrow() && call.willReturn() &&
         call.getMemoryEffects()
             .getWithoutLoc(IRMemLocation::ErrnoMem)
             .doesNotAccessMemory();
}

bool isOpaqueCall(const Instruction &inst) {
  const auto *call = dyn_cast<CallBase>(&inst);
  if (!call || isHint(inst) || isMathCall(*call) ||
      isa<MemSetInst, MemCpyInst>(call) || isTemporary(inst))
    return false;
  return !isa<IntrinsicInst>(call) || call->mayHaveSideEffects();
}

constexpr StringLiteral harmlessKind = "nu.harmless";

void markHarmless(Instruction &inst) {
  inst.setMetadata(harmlessKind, MDNode::get(inst.getContext(), {}));
}

bool isHarmless(const Instruction &inst) {
  return inst.hasMetadata(harmlessKind);
}

bool isErrno(const Value *pointer) {
  const auto *call = dyn_cast<CallBase>(pointer);
  return call && call->getCalledOperand()->getName() == "__errno_location";
}

bool usesThreadLocal(const Instruction &inst) {
  return any_of(inst.operand_values(), [](const Value *operand) {
    return isa<Constant>(operand) &&
           cast<Constant>(operand)->isThreadDependent();
  });
}

SmallVector<Instruction *> findClobbers(LoadInst &load,
                                        ArrayRef<BasicBlock *> blocks,
                                        AAResults &aliases) {
  MemoryLocation location = MemoryLocation::get(&load);
  auto clobbers = [&](Instruction &inst) {
    if (!inst.mayWriteToMemory() || isTemporary(inst))
      return false;
    if (auto *call = dyn_cast<CallBase>(&inst); call && isMathCall(*call))
      return isErrno(location.Ptr);
    return isModSet(aliases.getModRefInfo(&inst, location));
  };
  SmallVector<Instruction *> found;
  for (BasicBlock *block : blocks)
    for (Instruction &inst : make_filter_range(*block, clobbers))
      found.push_back(&inst);
  return found;
}

} // namespace llvm::nu
