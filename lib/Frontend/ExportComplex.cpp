//===- ExportComplex.cpp - Complex floats without vectors -----------------===//

#include "Export.h"

#include "Nu/Target/PassRunner.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

namespace llvm::nu {

static bool isPacked(Type *type) {
  return type == FixedVectorType::get(Type::getFloatTy(type->getContext()), 2);
}

static Value *packIntoDouble(IRBuilder<> &builder, Value *pair) {
  auto getBits = [&](uint64_t part) {
    return builder.CreateZExt(
        builder.CreateBitCast(builder.CreateExtractElement(pair, part),
                              builder.getInt32Ty()),
        builder.getInt64Ty());
  };
  Value *low = getBits(0), *high = builder.CreateShl(getBits(1), 32);
  return builder.CreateBitCast(builder.CreateOr(low, high),
                               builder.getDoubleTy());
}

static void redirect(CallInst &call, Function &callee) {
  IRBuilder<> builder(&call);
  SmallVector<Value *> arguments;
  for (Value *argument : call.args())
    arguments.push_back(isPacked(argument->getType())
                            ? packIntoDouble(builder, argument)
                            : argument);
  CallInst *unpacked = builder.CreateCall(&callee, arguments);
  unpacked->setAttributes(call.getAttributes());
  Value *result = unpacked;
  if (isPacked(call.getType())) {
    result = PoisonValue::get(call.getType());
    for (unsigned part : {0, 1})
      result = builder.CreateInsertElement(
          result, builder.CreateExtractValue(unpacked, part), part);
  }
  call.replaceAllUsesWith(result);
  call.eraseFromParent();
}

void unpackComplexFloats(Function &function) {
  FunctionType *type = function.getFunctionType();
  if (!function.isDeclaration() || function.isIntrinsic() ||
      !function.getParent()->getTargetTriple().isX86() ||
      none_of(type->subtypes(), isPacked) || function.hasAddressTaken() ||
      !all_of(function.users(), IsaPred<CallInst>))
    return;
  Type *part = Type::getFloatTy(function.getContext());
  SmallVector<Type *> parameters(type->params());
  for (Type *&parameter : parameters)
    if (isPacked(parameter))
      parameter = Type::getDoubleTy(function.getContext());
  Type *result = type->getReturnType();
  Function *unpacked = Function::Create(
      FunctionType::get(isPacked(result) ? StructType::get(part, part) : result,
                        parameters, type->isVarArg()),
      function.getLinkage(), "", function.getParent());
  unpacked->copyAttributesFrom(&function);
  unpacked->takeName(&function);
  for (User *call : make_early_inc_range(function.users()))
    redirect(*cast<CallInst>(call), *unpacked);
  function.eraseFromParent();
}

void splitComplexFloats(Module &module) {
  bool hasPairs = false;
  for (Function &function : module)
    for (Instruction &inst : instructions(function))
      hasPairs |= isPacked(inst.getType());
  if (hasPairs)
    mlir::nu::runPasses(
        module, "function(scalarizer<load-store>,sroa,instsimplify,adce)");
}

} // namespace llvm::nu
