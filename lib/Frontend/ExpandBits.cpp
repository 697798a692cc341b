//===- ExpandBits.cpp - Operations on bits that not every target has ------===//

#include "ExpandBits.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

namespace llvm::nu {

/// Reverses the groups of `unit` bits, by swapping ever larger neighbours.
static Value *reverseGroups(IRBuilder<> &builder, Value *word, unsigned unit) {
  unsigned width = word->getType()->getIntegerBitWidth();
  for (; unit < width; unit *= 2) {
    APInt low = APInt::getSplat(width, APInt::getLowBitsSet(2 * unit, unit));
    Value *up = builder.CreateShl(builder.CreateAnd(word, low), unit);
    word = builder.CreateOr(
        up, builder.CreateAnd(builder.CreateLShr(word, unit), low));
  }
  return word;
}

static Value *shiftPair(IRBuilder<> &builder, IntrinsicInst &call) {
  Value *high = call.getOperand(0), *low = call.getOperand(1);
  unsigned mask = call.getType()->getIntegerBitWidth() - 1;
  bool isLeft = call.getIntrinsicID() == Intrinsic::fshl;
  Value *count = builder.CreateAnd(call.getOperand(2), mask);
  Value *rest = builder.CreateAnd(builder.CreateNeg(call.getOperand(2)), mask);
  Value *up = builder.CreateShl(high, isLeft ? count : rest);
  Value *both =
      builder.CreateOr(up, builder.CreateLShr(low, isLeft ? rest : count));
  return high == low ? both
                     : builder.CreateSelect(builder.CreateIsNull(count),
                                            isLeft ? high : low, both);
}

static Value *expand(IntrinsicInst &call) {
  IRBuilder<> builder(&call);
  switch (call.getIntrinsicID()) {
  case Intrinsic::bitreverse:
    return reverseGroups(builder, call.getOperand(0), 1);
  case Intrinsic::bswap:
    return reverseGroups(builder, call.getOperand(0), 8);
  case Intrinsic::fshl:
  case Intrinsic::fshr:
    return shiftPair(builder, call);
  case Intrinsic::uadd_sat: {
    Value *room = builder.CreateNot(call.getOperand(1));
    return builder.CreateAdd(builder.CreateBinaryIntrinsic(
                                 Intrinsic::umin, call.getOperand(0), room),
                             call.getOperand(1));
  }
  case Intrinsic::usub_sat:
    return builder.CreateSub(builder.CreateBinaryIntrinsic(Intrinsic::umax,
                                                           call.getOperand(0),
                                                           call.getOperand(1)),
                             call.getOperand(1));
  default:
    return nullptr;
  }
}

void expandBitOperations(Function &function) {
  for (Instruction &inst : make_early_inc_range(instructions(function))) {
    auto *call = dyn_cast<IntrinsicInst>(&inst);
    if (!call || !call->getType()->isIntegerTy() ||
        !isPowerOf2_32(call->getType()->getIntegerBitWidth()))
      continue;
    if (Value *plain = expand(*call)) {
      call->replaceAllUsesWith(plain);
      call->eraseFromParent();
    }
  }
}

} // namespace llvm::nu
