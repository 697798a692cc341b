//===- Barriers.cpp - A body that stops at barriers, and goes on ----------===//

#include "Kernel.h"

#include "Nu/Dialect/Markers.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

namespace llvm::nu {

namespace {
class Splitter {
public:
  explicit Splitter(Function &step)
      : step(step), frame(step.getArg(step.arg_size() - 2)),
        resumeAt(step.getArg(step.arg_size() - 1)) {}

  Resumable run(ArrayRef<CallInst *> barriers);

private:
  void addPrologue();
  unsigned splitAt(CallInst &barrier);
  void keepLiveValues();
  Value *reserve(uint64_t bytes, Align alignment);

  Function &step;
  Value *frame, *resumeAt;
  /// Ends the prologue.
  SwitchInst *dispatch = nullptr;
  /// For each barrier, the return before it and the jump that goes on from it.
  SmallVector<std::pair<Instruction *, Instruction *>> stops;
  uint64_t frameBytes = sizeof(int32_t);
};
} // namespace

/// Every stretch runs the prologue, so what follows from the ids and inputs
/// alone needs no place in the frame.
void Splitter::addPrologue() {
  BasicBlock *first = &step.front();
  BasicBlock *prologue =
      BasicBlock::Create(step.getContext(), "", &step, first);
  dispatch = SwitchInst::Create(resumeAt, first, 0, prologue);
  for (BasicBlock *block : ReversePostOrderTraversal(first))
    for (Instruction &inst : make_early_inc_range(*block))
      if (!inst.mayReadFromMemory() && isSafeToSpeculativelyExecute(&inst) &&
          all_of(inst.operand_values(), [&](Value *operand) {
            auto *source = dyn_cast<Instruction>(operand);
            return !source || source->getParent() == prologue;
          }))
        inst.moveBefore(dispatch->getIterator());
}

Value *Splitter::reserve(uint64_t bytes, Align alignment) {
  uint64_t offset = alignTo(frameBytes, std::min(alignment, maxAlignment));
  frameBytes = offset + bytes;
  IRBuilder<> builder(&step.front().front());
  return builder.CreateInBoundsPtrAdd(frame, builder.getInt64(offset));
}

unsigned Splitter::splitAt(CallInst &barrier) {
  unsigned number =
      2 * stops.size() + (getCalleeName(barrier) == markers::barrier ? 1 : 2);
  BasicBlock *before = barrier.getParent(),
             *after = before->splitBasicBlock(&barrier);
  barrier.eraseFromParent();
  before->getTerminator()->eraseFromParent();
  IRBuilder<> builder(before);
  Instruction *stop = builder.CreateRet(builder.getInt32(number));
  builder.SetInsertPoint(
      BasicBlock::Create(step.getContext(), "", &step, after));
  stops.emplace_back(stop, builder.CreateBr(after));
  dispatch->addCase(builder.getInt32(number), builder.GetInsertBlock());
  return number;
}

/// A value lives across a barrier if it no longer dominates its uses.
void Splitter::keepLiveValues() {
  DominatorTree dominators(step);
  SmallVector<Instruction *> live =
      filter_to_vector(collect<Instruction>(step), [&](Instruction *inst) {
        return any_of(inst->uses(), [&](Use &use) {
          return !dominators.dominates(inst, use);
        });
      });
  SmallVector<AllocaInst *> variables;
  for (Instruction *inst : live) {
    AllocaInst *variable = variables.emplace_back(DemoteRegToStack(*inst));
    // SPIR-V has no truth values in memory.
    Type *type = inst->getType(),
         *stored =
             type->isIntegerTy(1) ? Type::getInt8Ty(step.getContext()) : type;
    Value *slot = reserve(step.getDataLayout().getTypeAllocSize(stored),
                          step.getDataLayout().getABITypeAlign(stored));
    for (auto [stop, start] : stops) {
      IRBuilder<> builder(stop);
      builder.CreateStore(builder.CreateZExtOrBitCast(
                              builder.CreateLoad(type, variable), stored),
                          slot);
      builder.SetInsertPoint(start);
      builder.CreateStore(
          builder.CreateTruncOrBitCast(builder.CreateLoad(stored, slot), type),
          variable);
    }
  }
  PromoteMemToReg(variables, dominators);
}

Resumable Splitter::run(ArrayRef<CallInst *> barriers) {
  for (ReturnInst *end : collect<ReturnInst>(step)) {
    IRBuilder<> builder(end);
    builder.CreateRet(builder.getInt32(0));
    end->eraseFromParent();
  }
  if (barriers.empty())
    return {&step};
  addPrologue();
  for (AllocaInst *array : collect<AllocaInst>(step)) {
    array->replaceAllUsesWith(
        reserve(array->getAllocationSize(step.getDataLayout())
                    .value_or(TypeSize::getZero()),
                array->getAlign()));
    array->eraseFromParent();
  }
  auto numbers = map_to_vector(
      barriers, [&](CallInst *barrier) { return splitAt(*barrier); });
  keepLiveValues();
  return {&step, to_vector(numbers), alignTo(frameBytes, maxAlignment)};
}

Resumable makeResumable(const Kernel &kernel, bool stopsAtGroupBarriers) {
  ValueToValueMapTy mapping;
  Function *copy = CloneFunction(kernel.body, mapping);
  stripDebugInfo(*copy);
  for (AssumeInst *assumption : collect<AssumeInst>(*copy))
    assumption->eraseFromParent();
  Type *number = Type::getInt32Ty(copy->getContext());
  Function &step = changeSignature(
      *copy, number, {PointerType::getUnqual(copy->getContext()), number});
  SmallVector<CallInst *> barriers = findCalls(step, markers::globalBarrier);
  if (stopsAtGroupBarriers)
    barriers.append(findCalls(step, markers::barrier));
  return Splitter(step).run(barriers);
}

} // namespace llvm::nu
