//===- DeviceAtomics.cpp - Atomic updates that a back end lacks -----------===//

#include "DeviceAtomics.h"

#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"

using namespace llvm;

void llvm::nu::expandToWords(AtomicRMWInst &update) {
  Type *type = update.getType();
  unsigned bits = type->getScalarSizeInBits();
  if (type->isIntegerTy() && bits >= 32)
    return;
  IRBuilder<> builder(&update);
  Type *cell = builder.getIntNTy(bits),
       *word = builder.getIntNTy(std::max(bits, 32U));
  Value *address = update.getPointerOperand(),
        *shift = ConstantInt::get(word, 0);
  if (cell != word) {
    Value *byte = builder.CreateAnd(
        builder.CreatePtrToInt(address, builder.getInt64Ty()), 3);
    address = builder.CreatePtrAdd(address, builder.CreateNeg(byte));
    shift = builder.CreateShl(builder.CreateTrunc(byte, word), 3);
  }
  Value *guess = builder.CreateLoad(word, address);

  BasicBlock *before = update.getParent(),
             *loop = before->splitBasicBlock(&update),
             *after = loop->splitBasicBlock(&update);
  loop->getTerminator()->eraseFromParent();
  builder.SetInsertPoint(loop);
  PHINode *old = builder.CreatePHI(word, 2);
  Value *oldBits = builder.CreateTrunc(builder.CreateLShr(old, shift), cell);
  Value *oldValue = builder.CreateBitCast(oldBits, type);
  Value *newBits = builder.CreateBitCast(
      buildAtomicRMWValue(update.getOperation(), builder, oldValue,
                          update.getValOperand()),
      cell);
  Value *changes = builder.CreateShl(
      builder.CreateZExt(builder.CreateXor(oldBits, newBits), word), shift);
  Value *found = builder.CreateExtractValue(
      builder.CreateAtomicCmpXchg(
          address, old, builder.CreateXor(old, changes), MaybeAlign(),
          update.getOrdering(), update.getOrdering(), update.getSyncScopeID()),
      0);
  builder.CreateCondBr(builder.CreateICmpEQ(found, old), after, loop);
  old->addIncoming(guess, before);
  old->addIncoming(found, loop);
  update.replaceAllUsesWith(oldValue);
  update.eraseFromParent();
}

void llvm::nu::keepSubnormals(AtomicRMWInst &update) {
  if (!update.getType()->isFloatTy() ||
      !is_contained({AtomicRMWInst::FAdd, AtomicRMWInst::FSub},
                    update.getOperation()))
    return;
  // A larger term absorbs a subnormal cell, and cancels to no subnormal sum.
  constexpr double leastSafeTerm = 0x1p-100;
  IRBuilder<> builder(&update);
  Value *isSmall = builder.CreateFCmpOLT(
      builder.CreateUnaryIntrinsic(Intrinsic::fabs, update.getValOperand()),
      ConstantFP::get(update.getType(), leastSafeTerm));
  Instruction *ifSmall = nullptr, *otherwise = nullptr;
  SplitBlockAndInsertIfThenElse(isSmall, update.getIterator(), &ifSmall,
                                &otherwise);
  auto *copy = cast<AtomicRMWInst>(update.clone());
  copy->insertBefore(ifSmall->getIterator());
  builder.SetInsertPoint(&update);
  PHINode *old = builder.CreatePHI(update.getType(), 2);
  update.replaceAllUsesWith(old);
  update.moveBefore(otherwise->getIterator());
  old->addIncoming(copy, copy->getParent());
  old->addIncoming(&update, update.getParent());
  expandToWords(*copy);
}
