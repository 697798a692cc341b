//===- Remainders.cpp - `mod` and `modulo` of reals, in arithmetic --------===//
//
// flang calls its library for these, which no vector can do. While the quotient
// is small, a few operations give the exact remainder, and so the same bits.
// Everything else, and the error for a zero divisor, stays with the library.
//
//===----------------------------------------------------------------------===//

#include "Fortran.h"

#include "../Facts.h"

#include "Nu/Dialect/RareCalls.h"

#include "llvm/IR/Dominators.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

namespace llvm::nu {

/// A quotient below 2^26 times either half of a divisor fits a `double`.
constexpr int quotientBits = 26;
/// Between 2^-900 and 2^900, a divisor's halves neither underflow nor overflow.
constexpr int maxExponent = 900;

bool isRemainder(const Instruction &inst) {
  const auto *call = dyn_cast<CallInst>(&inst);
  return call &&
         is_contained({"_FortranAModReal4", "_FortranAModReal8",
                       "_FortranAModuloReal4", "_FortranAModuloReal8"},
                      call->getCalledOperand()->getName()) &&
         call->arg_size() == 4 && isa<Constant>(call->getOperand(2)) &&
         isa<Constant>(call->getOperand(3));
}

/// A function of the two numbers alone that makes `call`.
static Function *wrap(CallInst &call) {
  Type *type = call.getType();
  Function *helper = Function::Create(
      FunctionType::get(type, {type, type}, /*isVarArg=*/false),
      GlobalValue::InternalLinkage, mlir::nu::rareCalleePrefix + "remainder",
      call.getModule());
  IRBuilder<> builder(BasicBlock::Create(call.getContext(), "", helper));
  builder.CreateRet(builder.CreateCall(
      call.getCalledFunction(), {helper->getArg(0), helper->getArg(1),
                                 call.getOperand(2), call.getOperand(3)}));
  return helper;
}

/// The remainder of two magnitudes, and whether it can be trusted.
static std::pair<Value *, Value *> divide(IRBuilder<> &builder, Value *dividend,
                                          Value *divisor) {
  Type *real = builder.getDoubleTy();
  auto getPower = [&](int exponent) {
    return ConstantFP::get(real, std::ldexp(1.0, exponent));
  };
  Value *zero = ConstantFP::getZero(real);
  Value *ratio = builder.CreateFDiv(dividend, divisor);
  // The library has its own rules for the sign of a zero.
  Value *isExact = builder.CreateAnd(
      {builder.CreateFCmpOLT(ratio, getPower(quotientBits)),
       builder.CreateFCmpOGT(dividend, zero),
       builder.CreateFCmpOGT(divisor, getPower(-maxExponent)),
       builder.CreateFCmpOLT(divisor, getPower(maxExponent))});
  // Rounding may make it one too large, but never too small.
  Value *quotient = builder.CreateSIToFP(
      builder.CreateFPToSI(builder.CreateSelect(isExact, ratio, zero),
                           builder.getInt32Ty()),
      real);
  Value *high = builder.CreateBitCast(
      builder.CreateAnd(builder.CreateBitCast(divisor, builder.getInt64Ty()),
                        APInt::getBitsSetFrom(64, quotientBits + 1)),
      real);
  Value *low = builder.CreateFSub(divisor, high);
  Value *rest =
      builder.CreateFSub(dividend, builder.CreateFMul(quotient, high));
  rest = builder.CreateFSub(rest, builder.CreateFMul(quotient, low));
  Value *isOver = builder.CreateFCmpOLT(rest, zero);
  return {builder.CreateSelect(isOver, builder.CreateFAdd(rest, divisor), rest),
          isExact};
}

static void expand(CallInst &call) {
  IRBuilder<> builder(&call);
  Type *type = call.getType();
  Value *dividend = call.getOperand(0), *divisor = call.getOperand(1);
  auto getMagnitude = [&](Value *value) {
    return builder.CreateFPExt(
        builder.CreateUnaryIntrinsic(Intrinsic::fabs, value),
        builder.getDoubleTy());
  };
  Value *magnitude = getMagnitude(dividend);
  auto [rest, isExact] = divide(builder, magnitude, getMagnitude(divisor));
  Value *quick =
      builder.CreateCopySign(builder.CreateFPTrunc(rest, type), dividend);
  if (call.getCalledOperand()->getName().contains("Modulo")) {
    Value *zero = ConstantFP::getZero(type);
    Value *isNegative = builder.CreateFCmpOLT(dividend, zero);
    Value *signsDiffer =
        builder.CreateXor(isNegative, builder.CreateFCmpOLT(divisor, zero));
    Value *wraps =
        builder.CreateAnd(signsDiffer, builder.CreateFCmpONE(quick, zero));
    quick = builder.CreateCopySign(
        builder.CreateSelect(wraps, builder.CreateFAdd(quick, divisor), quick),
        divisor);
  }

  BasicBlock *before = call.getParent();
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(
      builder.CreateNot(isExact), &call, /*Unreachable=*/false,
      MDBuilder(call.getContext()).createUnlikelyBranchWeights()));
  CallInst *slow = builder.CreateCall(wrap(call), {dividend, divisor});
  assumePure(*slow);
  builder.SetInsertPoint(&call);
  PHINode *result = builder.CreatePHI(type, 2);
  result->addIncoming(quick, before);
  result->addIncoming(slow, slow->getParent());
  call.replaceAllUsesWith(result);
  call.eraseFromParent();
}

void expandRemainders(Function &function) {
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  SmallVector<CallInst *> calls;
  for (Loop *nest : loops)
    for (BasicBlock *block : nest->blocks())
      for (Instruction &inst : make_filter_range(*block, isRemainder))
        calls.push_back(cast<CallInst>(&inst));
  for_each(make_pointee_range(calls), expand);
}

} // namespace llvm::nu
