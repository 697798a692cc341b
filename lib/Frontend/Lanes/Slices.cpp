//===- Slices.cpp - Scalar copies of a part of an iteration ---------------===//

#include "Slices.h"

#include "../Effects.h"
#include "Piece.h"

#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"

namespace llvm::nu::lanes {

namespace {
/// A copy of a loop's body, at an emitter's position.
class Slice {
public:
  Slice(Emitter &emitter, Loop &loop) : loop(loop) {
    Function *function = loop.getHeader()->getParent();
    for (BasicBlock *block : loop.blocks())
      if (block != loop.getHeader() && block != loop.getLoopLatch())
        copies[block] =
            blocks.emplace_back(CloneBasicBlock(block, copies, "", function));
    BasicBlock *after = emitter.addBlock();
    copies[loop.getLoopLatch()] = after;
    remapInstructionsInBlocks(blocks, copies);
    emitter.CreateBr(get(loop.getHeader()->getSingleSuccessor()));
    emitter.SetInsertPoint(after);
  }

  template <typename T>
  T *get(T *original) {
    return cast_if_present<T>(copies.lookup(original));
  }

  /// Has `block` go straight on to `target`, whose phis must not be kept.
  void skip(BasicBlock *block, BasicBlock *target) {
    if (BasicBlock *copy = get(block)) {
      for (BasicBlock *next : successors(copy))
        next->removePredecessor(copy, /*KeepOneInputPHIs=*/true);
      ReplaceInstWithInst(copy->getTerminator(),
                          BranchInst::Create(get(target)));
    }
  }

  void keepOnly(function_ref<bool(Instruction &)> isKept) {
    for (BasicBlock *block : loop.blocks()) {
      for (Instruction &inst : *block) {
        Instruction *copy = get(&inst);
        if (!copy || inst.isTerminator() || isKept(inst))
          continue;
        copies.erase(&inst);
        copy->replaceAllUsesWith(PoisonValue::get(copy->getType()));
        copy->eraseFromParent();
      }
    }
  }

private:
  Loop &loop;
  ValueToValueMapTy copies;
  SmallVector<BasicBlock *> blocks;
};
} // namespace

Handovers emitOrderedPart(Emitter &emitter, const LaneModel &model,
                          unsigned width) {
  Handovers handovers;
  SetVector<Instruction *> kept = model.ordered;
  for (BasicBlock *block : model.loop.blocks())
    if (model.analyses.loops.getLoopFor(block) == &model.loop &&
        block != model.loop.getLoopLatch())
      kept.insert(block->getTerminator());
  for (size_t next = 0; next < kept.size(); ++next) {
    for (Value *operand : kept[next]->operand_values()) {
      auto *inst = dyn_cast<Instruction>(operand);
      if (!inst || !model.loop.contains(inst) || kept.contains(inst))
        continue;
      if (isa<GetElementPtrInst, SExtInst, ZExtInst>(inst) &&
          model.analyses.loops.getLoopFor(inst->getParent()) == &model.loop)
        kept.insert(inst);
      else
        handovers[inst] = nullptr;
    }
  }

  AllocaInst *counter = emitter.addSlot(emitter.getInt64Ty());
  emitter.CreateStore(emitter.getInt64(0), counter);
  emitter.emitDoWhile([&] {
    Value *lane = emitter.read(counter);
    SmallVector<Value *> values;
    for (auto &[inst, slot] : handovers) {
      Type *type = inst->getType()->isIntegerTy(1) ? emitter.getInt8Ty()
                                                   : inst->getType();
      slot = emitter.addSlot(FixedVectorType::get(type, width));
      values.push_back(emitter.CreateTrunc(
          emitter.CreateLoad(type, emitter.CreateGEP(type, slot, lane)),
          inst->getType()));
    }
    Slice slice(emitter, model.loop);
    for (auto [inst, value] : zip_equal(handovers.keys(), values))
      slice.get(inst)->replaceUsesWithIf(value, [](Use &) { return true; });
    slice.keepOnly([&](Instruction &inst) { return kept.contains(&inst); });
    for (Loop *inner : model.loop)
      slice.skip(inner->getLoopPreheader(), inner->getUniqueExitBlock());
    Value *next = emitter.CreateAdd(lane, emitter.getInt64(1));
    emitter.CreateStore(next, counter);
    return emitter.CreateICmpULT(next, emitter.getInt64(width));
  });
  return handovers;
}

Value *emitScratchTrial(Emitter &emitter, const LaneModel &model,
                        const DenseMap<Value *, Relocation> &relocations) {
  AllocaInst *holds = emitter.addSlot(emitter.getInt1Ty());
  emitter.CreateStore(emitter.getTrue(), holds);
  Slice slice(emitter, model.loop);
  for (const auto &[base, array] : model.arrays) {
    if (array.role != Array::Scratch)
      continue;
    auto [from, to] = relocations.at(base);
    for (const Access &access : array.accesses) {
      Instruction *copy = slice.get(access.inst);
      Emitter here(copy);
      Value *mark = here.CreatePtrAdd(
          to, here.getDistance(getLoadStorePointerOperand(copy), from));
      Type *type = here.getIntNTy(8 * access.getBytes());
      if (access.isWrite())
        here.CreateStore(Constant::getAllOnesValue(type), mark);
      else
        here.CreateStore(
            here.CreateAnd(here.read(holds),
                           here.CreateIsNotNull(here.CreateLoad(type, mark))),
            holds);
    }
  }
  const Divergence &divergence = model.divergence;
  slice.keepOnly([&](Instruction &inst) {
    return !divergence.varies(&inst) && !model.ordered.contains(&inst) &&
           !isa<StoreInst>(inst) && !isHint(inst);
  });
  for (BasicBlock *block : model.loop.blocks())
    if (divergence.varies(block->getTerminator()))
      slice.skip(block, divergence.getMeeting(block));
  return emitter.read(holds);
}

} // namespace llvm::nu::lanes
