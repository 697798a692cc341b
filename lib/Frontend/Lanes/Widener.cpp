//===- Widener.cpp - Control flow and arithmetic in lanes -----------------===//

#include "Widener.h"

#include "../Effects.h"
#include "LaneCost.h"
#include "Piece.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/Support/SaveAndRestore.h"

namespace llvm::nu::lanes {

Widener::Widener(Emitter &emitter, const WideningJob &job)
    : emitter(emitter), job(job), divergence(job.divergence), width(job.width),
      dump(emitter.addSlot(widen(emitter.getInt64Ty()))) {
  for (const Bundle &bundle : job.bundles)
    for (Instruction *inst : bundle)
      bundles[inst] = &bundle;
}

void Widener::run(function_ref<void()> leave) {
  BasicBlock *start = emitter.GetInsertBlock();
  auto limit = [&](Value *step, Value *last) {
    return emitter.CreateBinaryIntrinsic(Intrinsic::umin, step, last);
  };
  allSteps = emitter.CreateStepVector(widen(emitter.getInt64Ty()));
  for (unsigned lane = 0; lane < width; ++lane)
    steps.push_back(job.lastLane ? limit(emitter.getInt64(lane), job.lastLane)
                                 : emitter.getInt64(lane));
  if (job.lastLane)
    allSteps = limit(allSteps, getVector(job.lastLane));
  emitTree(job.model.loop.getHeader()->getSingleSuccessor(),
           Constant::getAllOnesValue(widen(emitter.getInt1Ty())));
  if (!undoing)
    return;
  IRBuilderBase::InsertPointGuard restore(emitter);
  emitter.SetInsertPoint(start, start->begin());
  for (const Undo &undo : undos)
    emitter.CreateStore(Constant::getNullValue(undo.mask->getAllocatedType()),
                        undo.mask);
  // The math calls of lanes that give up must not show either.
  LoadInst *error = nullptr;
  if (setsErrno)
    error = emitter.CreateLoad(
        emitter.getInt32Ty(),
        emitter.callRuntime("__errno_location", emitter.getPtrTy(), {}),
        /*isVolatile=*/true);
  emitter.SetInsertPoint(undoing);
  if (error)
    emitter.CreateStore(error, error->getPointerOperand(), /*isVolatile=*/true);
  emitUndoing();
  leave();
}

/// Whether the tree of `block` is short, and can run without any lane.
bool Widener::isHarmless(BasicBlock *block, unsigned &budget) const {
  auto isCheap = [&](Instruction &inst) {
    if (isa<PHINode, GetElementPtrInst>(inst) || inst.isTerminator() ||
        job.model.ordered.contains(&inst))
      return true;
    if (!budget--)
      return false;
    if (!isAccess(inst))
      return isSafeToSpeculativelyExecute(&inst);
    const Place &place = job.places.at(&inst);
    return !place.isCopy && isContiguous(inst, place);
  };
  return !job.model.analyses.loops.isLoopHeader(block) &&
         all_of(*block, isCheap) &&
         all_of(divergence.getChildren(block),
                [&](BasicBlock *child) { return isHarmless(child, budget); });
}

void Widener::emitChild(BasicBlock *block, Value *parentMask) {
  AllocaInst *slot = slots[block];
  Value *arrivals = emitter.read(slot);
  bool isCoherent = divergence.isCoherent(block);
  if (job.model.analyses.loops.isLoopHeader(block))
    return emitter.emitIf(isAny(arrivals), [&] {
      emitter.emitDoWhile([&] {
        Value *mask = isCoherent ? parentMask : emitter.read(slot);
        emitter.CreateStore(Constant::getNullValue(arrivals->getType()), slot);
        emitTree(block, mask);
        return isAny(emitter.read(slot));
      });
    });
  // A test would cost more than this many instructions, if it is mispredicted.
  unsigned budget = 20;
  if (!isCoherent && isHarmless(block, budget)) {
    SaveAndRestore untested(mayHaveNoLane, true);
    return emitTree(block, arrivals);
  }
  emitter.emitIf(isAny(arrivals),
                 [&] { emitTree(block, isCoherent ? parentMask : arrivals); });
}

void Widener::emitTree(BasicBlock *block, Value *mask) {
  BasicBlock *latch = job.model.loop.getLoopLatch();
  for (Instruction &inst : *block)
    if (!inst.isTerminator() && !job.model.ordered.contains(&inst))
      emit(inst, mask);
  if (block->getSingleSuccessor() == latch)
    return;

  auto reset = [&](Value *owner, Constant *value) {
    emitter.CreateStore(value,
                        slots[owner] = emitter.addSlot(value->getType()));
  };
  for (BasicBlock *child : divergence.getChildren(block)) {
    reset(child, divergence.isCoherent(child)
                     ? emitter.getFalse()
                     : Constant::getNullValue(mask->getType()));
    for (PHINode &phi : child->phis())
      reset(&phi,
            PoisonValue::get(divergence.varies(&phi) ? widen(phi.getType())
                                                     : phi.getType()));
  }
  auto *branch = cast<BranchInst>(block->getTerminator());
  if (branch->isUnconditional()) {
    emitEdge(block, branch->getSuccessor(0), emitter.getTrue(), mask);
  } else {
    // Without any lane, the condition may be poison.
    Value *condition = emitter.CreateFreeze(get(branch->getCondition()));
    emitEdge(block, branch->getSuccessor(0), condition, mask);
    emitEdge(block, branch->getSuccessor(1), emitter.CreateNot(condition),
             mask);
  }
  for (BasicBlock *child : divergence.getChildren(block))
    emitChild(child, mask);
}

void Widener::emitEdge(BasicBlock *from, BasicBlock *to, Value *condition,
                       Value *mask) {
  Value *lanes = emitter.CreateSelect(condition, mask,
                                      Constant::getNullValue(mask->getType()));
  // Lanes that part here will all get to a coherent block in the end.
  Value *isTaken =
      condition->getType()->isVectorTy() ? emitter.getTrue() : condition;
  if (mayHaveNoLane)
    isTaken = emitter.CreateLogicalAnd(isAny(mask), isTaken);
  emitter.CreateStore(
      emitter.CreateOr(emitter.read(slots[to]),
                       divergence.isCoherent(to) ? isTaken : lanes),
      slots[to]);
  bool isLastWord = job.model.analyses.loops.isLoopHeader(to) ||
                    (!divergence.isJoin(to) && to->getSinglePredecessor());
  for (PHINode &phi : to->phis()) {
    if (job.model.ordered.contains(&phi))
      continue;
    Value *incoming = phi.getIncomingValueForBlock(from);
    Value *value =
        divergence.varies(&phi) ? getVector(incoming) : get(incoming);
    if (!isLastWord)
      value = emitter.CreateSelect(divergence.isJoin(to) ? lanes : isTaken,
                                   value, emitter.read(slots[&phi]));
    emitter.CreateStore(value, slots[&phi]);
  }
}

Value *Widener::getVector(Value *value) {
  value = get(value);
  return value->getType()->isVectorTy()
             ? value
             : emitter.CreateVectorSplat(width, value);
}

void Widener::define(Instruction &inst, Value *value) {
  values[&inst] = value;
  if (AllocaInst *slot = job.handovers.lookup(&inst))
    emitter.CreateStore(
        emitter.CreateZExt(getVector(&inst), slot->getAllocatedType()), slot);
}

void Widener::emit(Instruction &inst, Value *mask) {
  if (isHint(inst))
    return;
  if (isAccess(inst))
    return emitAccess(inst, mask);
  if (isa<PHINode>(inst))
    return define(inst, emitter.read(slots[&inst]));
  if (&inst == job.iteration)
    return define(inst,
                  emitter.CreateAdd(getVector(inst.getOperand(0)), allSteps));
  if (Piece::isExit(inst)) {
    undoing = undoing ? undoing : emitter.addBlock();
    Value *lanes =
        emitter.CreateLogicalAnd(mask, getVector(inst.getOperand(0)));
    return emitter.emitIf(isAny(lanes), [&] { emitter.CreateBr(undoing); });
  }
  bool varies = divergence.varies(&inst);
  if (auto *call = dyn_cast<CallInst>(&inst); call && varies)
    return define(inst, emitCall(*call, mask));

  Instruction *copy = inst.clone();
  copy->dropUnknownNonDebugMetadata();
  for (Use &use : copy->operands()) {
    bool mayStayScalar = isa<GetElementPtrInst>(inst) ||
                         (isa<SelectInst>(inst) && use.getOperandNo() == 0);
    use.set(varies && !mayStayScalar ? getVector(use) : get(use));
  }
  if (varies)
    copy->mutateType(widen(inst.getType()));
  if (varies && inst.isIntDivRem() && !isSafeToSpeculativelyExecute(&inst))
    copy->setOperand(
        1, emitter.CreateSelect(mask, copy->getOperand(1),
                                ConstantInt::get(copy->getType(), 1)));
  define(inst, emitter.Insert(copy));
}

Value *Widener::emitCall(CallInst &call, Value *mask) {
  if (isSquareRoot(call)) {
    Value *operand = getVector(call.getArgOperand(0));
    // Only a negative operand sets `errno`.
    emitForEachLane(
        call,
        emitter.CreateLogicalAnd(
            mask, emitter.CreateFCmpOLT(
                      operand, Constant::getNullValue(operand->getType()))));
    return emitter.CreateUnaryIntrinsic(Intrinsic::sqrt, operand, &call);
  }
  Intrinsic::ID id = getVectorForm(call, divergence);
  if (id == Intrinsic::not_intrinsic)
    return emitForEachLane(call, mask);
  auto operands = map_to_vector(call.args(), [&](Use &use) {
    return isVectorIntrinsicWithScalarOpAtArg(id, use.getOperandNo(), nullptr)
               ? get(use)
               : getVector(use);
  });
  return emitter.CreateIntrinsic(widen(call.getType()), id, operands,
                                 isa<FPMathOperator>(call) ? &call : nullptr);
}

Value *Widener::emitForEachLane(CallInst &call, Value *mask) {
  setsErrno |= call.mayWriteToMemory();
  AllocaInst *results = emitter.addSlot(widen(call.getType()));
  AllocaInst *pending = emitter.addSlot(emitter.getIntNTy(width));
  emitter.CreateStore(getBits(mask), pending);
  emitter.emitIf(isAny(mask), [&] {
    // In memory, so that the vectors are not saved and restored at each call.
    SmallVector<Value *> operands;
    for (Value *argument : call.args()) {
      Value *operand = operands.emplace_back(get(argument));
      if (operand->getType()->isVectorTy())
        emitter.CreateStore(operand, operands.back() =
                                         emitter.addSlot(operand->getType()));
    }
    emitter.emitDoWhile([&] {
      Value *bits = emitter.read(pending);
      Value *lane =
          emitter.CreateZExt(emitter.CreateBinaryIntrinsic(
                                 Intrinsic::cttz, bits, emitter.getTrue()),
                             emitter.getInt64Ty());
      auto *copy = cast<CallInst>(call.clone());
      for (auto [use, operand] : zip_equal(copy->args(), operands))
        use.set(operand->getType() == use->getType()
                    ? operand
                    : emitter.CreateLoad(
                          use->getType(),
                          emitter.CreateGEP(use->getType(), operand, lane)));
      emitter.CreateStore(emitter.Insert(copy),
                          emitter.CreateGEP(call.getType(), results, lane));
      bits = emitter.CreateAnd(
          bits, emitter.CreateSub(bits, ConstantInt::get(bits->getType(), 1)));
      emitter.CreateStore(bits, pending);
      return emitter.CreateIsNotNull(bits);
    });
  });
  return emitter.read(results);
}

} // namespace llvm::nu::lanes
