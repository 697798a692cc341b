//===- VectorMath.cpp - Calls of the C library's vector functions ---------===//

#include "Nu/Target/VectorMath.h"

#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

/// What libmvec has had since glibc 2.22, and what 2.35 added. Fast math keeps
/// to the former, so that its objects link wherever clang's would.
static constexpr Intrinsic::ID firstFunctions[] = {
    Intrinsic::exp, Intrinsic::log, Intrinsic::pow, Intrinsic::sin,
    Intrinsic::cos};
static constexpr Intrinsic::ID laterFunctions[] = {
    Intrinsic::exp2, Intrinsic::log2, Intrinsic::log10, Intrinsic::tan,
    Intrinsic::asin, Intrinsic::acos, Intrinsic::atan,  Intrinsic::atan2,
    Intrinsic::sinh, Intrinsic::cosh, Intrinsic::tanh};

static std::string getName(Intrinsic::ID id, const Type &type) {
  return (Intrinsic::getBaseName(id).rsplit('.').second +
          (type.getScalarType()->isFloatTy() ? "f" : ""))
      .str();
}

static bool isCallOf(const CallBase &call, Intrinsic::ID id) {
  const Function *callee = call.getCalledFunction();
  if (!callee || callee->isIntrinsic())
    return call.getIntrinsicID() == id;
  Type *type = call.getType();
  return callee->isDeclaration() && !call.isNoBuiltin() &&
         callee->getName() == getName(id, *type) &&
         call.getFunctionType() ==
             Intrinsic::getType(call.getContext(), id, type);
}

Intrinsic::ID mlir::nu::getVectorMathIntrinsic(const CallBase &call) {
  const Triple &triple = call.getModule()->getTargetTriple();
  llvm::Type *type = call.getType()->getScalarType();
  if (triple.getArch() != Triple::x86_64 || !triple.isGNUEnvironment() ||
      (!type->isFloatTy() && !type->isDoubleTy()))
    return Intrinsic::not_intrinsic;
  if (call.getFunction()->hasFnAttribute(vectorMathAttribute)) {
    for (ArrayRef<Intrinsic::ID> functions :
         {ArrayRef(firstFunctions), ArrayRef(laterFunctions)})
      for (Intrinsic::ID id : functions)
        if (isCallOf(call, id))
          return id;
  }
  return call.hasApproxFunc() &&
                 is_contained(firstFunctions, call.getIntrinsicID())
             ? call.getIntrinsicID()
             : Intrinsic::not_intrinsic;
}

PreservedAnalyses
mlir::nu::AllowVectorMathPass::run(llvm::Module &module,
                                   llvm::ModuleAnalysisManager &) {
  for (Function &function : module)
    if (!function.isDeclaration())
      function.addFnAttr(vectorMathAttribute);
  return PreservedAnalyses::none();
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
      formatv("_ZGV{0}N{1}{2}_{3}", isa, lanes,
              std::string(call.arg_size(), 'v'),
              getName(call.getIntrinsicID(), *type))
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
  if (!is_contained(
          split(function.getFnAttribute("target-features").getValueAsString(),
                ','),
          "+avx2"))
    vectorBytes = 16;
  for (Instruction &inst : make_early_inc_range(instructions(function))) {
    auto *call = dyn_cast<IntrinsicInst>(&inst);
    if (!call || getVectorMathIntrinsic(*call) == Intrinsic::not_intrinsic)
      continue;
    auto *type = dyn_cast<llvm::FixedVectorType>(inst.getType());
    if (type && type->getPrimitiveSizeInBits() >= 128 &&
        isPowerOf2_32(type->getNumElements()))
      replace(*call, vectorBytes);
    // LLVM would turn `pow` into products, whose error has no bound.
    else if (function.hasFnAttribute(vectorMathAttribute) &&
             !call->hasAllowReassoc())
      call->setHasApproxFunc(false);
  }
}
