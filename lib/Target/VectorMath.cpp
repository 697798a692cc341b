//===- VectorMath.cpp - Calls of the C library's vector functions ---------===//

#include "Nu/Target/VectorMath.h"

#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

static StringRef getName(Intrinsic::ID id) {
  if (is_contained({Intrinsic::exp, Intrinsic::log, Intrinsic::pow,
                    Intrinsic::sin, Intrinsic::cos},
                   id))
    return Intrinsic::getBaseName(id).rsplit('.').second;
  return {};
}

/// Calls the library for each register of the operands of `call`.
static void replace(IntrinsicInst &call, unsigned registerBytes) {
  auto *type = cast<FixedVectorType>(call.getType());
  unsigned bytes =
      std::min<unsigned>(registerBytes, type->getPrimitiveSizeInBits() / 8);
  unsigned lanes = 8 * bytes / type->getScalarSizeInBits();
  char isa = bytes == 64 ? 'e' : bytes == 32 ? 'd' : 'b';
  auto *piece = FixedVectorType::get(type->getElementType(), lanes);
  FunctionCallee callee = call.getModule()->getOrInsertFunction(
      formatv("_ZGV{0}N{1}{2}_{3}{4}", isa, lanes,
              std::string(call.arg_size(), 'v'), getName(call.getIntrinsicID()),
              type->getElementType()->isFloatTy() ? "f" : "")
          .str(),
      FunctionType::get(piece, SmallVector<Type *>(call.arg_size(), piece),
                        /*isVarArg=*/false));

  IRBuilder<> builder(&call);
  SmallVector<Value *> results;
  for (unsigned first = 0; first < type->getNumElements(); first += lanes) {
    // A lane that is off may hold poison, which the library would branch on.
    CallInst *part = builder.CreateCall(
        callee, map_to_vector(call.args(), [&](Value *operand) {
          return builder.CreateFreeze(builder.CreateShuffleVector(
              operand, createSequentialMask(first, lanes, 0)));
        }));
    part->setDoesNotAccessMemory();
    part->setDoesNotThrow();
    results.push_back(part);
  }
  call.replaceAllUsesWith(
      results.size() == 1 ? results[0] : concatenateVectors(builder, results));
  call.eraseFromParent();
}

void mlir::nu::useVectorMath(Function &function, int64_t vectorBytes) {
  const Triple &triple = function.getParent()->getTargetTriple();
  if (triple.getArch() != Triple::x86_64 || !triple.isGNUEnvironment())
    return;
  if (!is_contained(
          split(function.getFnAttribute("target-features").getValueAsString(),
                ','),
          "+avx2"))
    vectorBytes = 16;
  for (Instruction &inst : make_early_inc_range(instructions(function))) {
    auto *call = dyn_cast<IntrinsicInst>(&inst);
    auto *type = dyn_cast<llvm::FixedVectorType>(inst.getType());
    if (call && type && !getName(call->getIntrinsicID()).empty() &&
        call->hasApproxFunc() &&
        (type->getElementType()->isFloatTy() ||
         type->getElementType()->isDoubleTy()) &&
        type->getPrimitiveSizeInBits() >= 128 &&
        isPowerOf2_32(type->getNumElements()))
      replace(*call, vectorBytes);
  }
}
