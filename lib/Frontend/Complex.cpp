//===- Complex.cpp - Complex numbers become pairs of reals ----------------===//

#include "Complex.h"

#include "Facts.h"
#include "Fortran/Fortran.h"

#include "llvm/IR/InstIterator.h"

namespace llvm::nu {

constexpr StringLiteral partPrefix = "nu.part.";

/// The type of each part, if a complex number may have `type`. The x86 ABI
/// passes two floats as a vector.
static Type *getPartType(Type *type) {
  Type *part = nullptr;
  if (auto *record = dyn_cast<StructType>(type);
      record && record->getNumElements() == 2 &&
      record->containsHomogeneousTypes())
    part = record->getElementType(0);
  if (auto *vector = dyn_cast<FixedVectorType>(type);
      vector && vector->getNumElements() == 2 &&
      vector->getElementType()->isFloatTy())
    part = vector->getElementType();
  return part && (part->isFloatTy() || part->isDoubleTy()) ? part : nullptr;
}

static Value *getPart(IRBuilder<> &builder, Value *pair, unsigned part) {
  return pair->getType()->isVectorTy()
             ? builder.CreateExtractElement(pair, part)
             : builder.CreateExtractValue(pair, part);
}

static void replaceByParts(Instruction &inst, IRBuilder<> &builder,
                           ArrayRef<Value *> parts) {
  Value *pair = PoisonValue::get(inst.getType());
  for (auto [position, part] : enumerate(parts))
    pair = pair->getType()->isVectorTy()
               ? builder.CreateInsertElement(pair, part, position)
               : builder.CreateInsertValue(pair, part, position);
  inst.replaceAllUsesWith(pair);
  inst.eraseFromParent();
}

bool isComplexArithmetic(const CallBase &call) {
  const Function *callee = call.getCalledFunction();
  if (!isa<CallInst>(call) || !callee || !callee->isDeclaration() ||
      !getPartType(call.getType()) ||
      !all_of(call.args(), [](const Use &argument) {
        return argument->getType()->isFloatTy() ||
               argument->getType()->isDoubleTy();
      }))
    return false;
  // In C these functions may set `errno`.
  return is_contained({"__muldc3", "__mulsc3", "__divdc3", "__divsc3"},
                      callee->getName()) ||
         (isFortran(*call.getModule()) &&
          is_contained({"ccos", "cexp", "clog", "csin", "csqrt"},
                       callee->getName()));
}

/// A function that returns one part of what the callee of `call` does.
static Function *getPartFunction(CallBase &call, unsigned part) {
  Function *whole = call.getCalledFunction();
  std::string name =
      (partPrefix + whole->getName() + (part == 0 ? ".re" : ".im")).str();
  if (Function *known = call.getModule()->getFunction(name))
    return known;
  Function *function = Function::Create(
      FunctionType::get(getPartType(call.getType()),
                        whole->getFunctionType()->params(), false),
      GlobalValue::InternalLinkage, name, call.getModule());
  function->addFnAttr(Attribute::AlwaysInline);
  function->setDoesNotAccessMemory();
  function->setDoesNotThrow();
  function->setWillReturn();
  IRBuilder<> builder(BasicBlock::Create(call.getContext(), "", function));
  CallInst *inner = builder.CreateCall(
      whole, to_vector_of<Value *>(make_pointer_range(function->args())));
  // So the calls for the two parts become one again.
  inner->setDoesNotAccessMemory();
  inner->setDoesNotThrow();
  inner->addFnAttr(Attribute::WillReturn);
  builder.CreateRet(getPart(builder, inner, part));
  return function;
}

static void splitAccess(Instruction &access, Type *type) {
  IRBuilder<> builder(&access);
  SmallVector<Value *, 2> parts;
  for (unsigned part : {0, 1}) {
    Value *pointer = getLoadStorePointerOperand(&access);
    if (part == 1)
      pointer = builder.CreateConstInBoundsGEP2_32(StructType::get(type, type),
                                                   pointer, 0, 1);
    Align alignment = commonAlignment(getLoadStoreAlignment(&access),
                                      part * type->getScalarSizeInBits() / 8);
    Instruction *half = nullptr;
    if (isa<LoadInst>(access))
      half = builder.CreateAlignedLoad(type, pointer, alignment);
    else
      half = builder.CreateAlignedStore(
          getPart(builder, access.getOperand(0), part), pointer, alignment);
    half->copyMetadata(access, {LLVMContext::MD_tbaa});
    parts.push_back(half);
  }
  if (isa<LoadInst>(access))
    replaceByParts(access, builder, parts);
  else
    access.eraseFromParent();
}

static void splitPhi(PHINode &phi, Type *type) {
  // An `invoke` ends its block, and leaves no room for its parts.
  if (phi.getParent()->isEHPad() ||
      any_of(phi.incoming_values(), IsaPred<InvokeInst>))
    return;
  IRBuilder<> builder(&phi);
  SmallVector<Value *, 2> parts;
  for (unsigned part : {0, 1}) {
    PHINode *half = builder.CreatePHI(type, phi.getNumIncomingValues());
    for (auto [block, value] : zip_equal(phi.blocks(), phi.incoming_values())) {
      IRBuilder<> atEnd(block->getTerminator());
      half->addIncoming(half->getBasicBlockIndex(block) < 0
                            ? getPart(atEnd, value, part)
                            : half->getIncomingValueForBlock(block),
                        block);
    }
    parts.push_back(half);
  }
  builder.SetInsertPoint(&*phi.getParent()->getFirstInsertionPt());
  replaceByParts(phi, builder, parts);
}

static void splitOperation(Instruction &inst) {
  IRBuilder<> builder(&inst);
  SmallVector<Value *, 2> parts;
  for (unsigned part : {0, 1}) {
    if (auto *call = dyn_cast<CallBase>(&inst)) {
      CallInst *half = builder.CreateCall(getPartFunction(*call, part),
                                          to_vector_of<Value *>(call->args()));
      assumePure(*half);
      parts.push_back(half);
      continue;
    }
    Value *ifTrue = getPart(builder, inst.getOperand(1), part);
    parts.push_back(
        builder.CreateSelect(inst.getOperand(0), ifTrue,
                             getPart(builder, inst.getOperand(2), part)));
  }
  replaceByParts(inst, builder, parts);
}

void splitComplexNumbers(Function &function) {
  for (Instruction *inst :
       to_vector(make_pointer_range(instructions(function)))) {
    bool isAccess = isa<LoadInst, StoreInst>(inst);
    Type *type =
        getPartType(isAccess ? getLoadStoreType(inst) : inst->getType());
    if (!type || inst->isVolatile() || inst->isAtomic())
      continue;
    auto *call = dyn_cast<CallBase>(inst);
    if (isAccess)
      splitAccess(*inst, type);
    else if (auto *phi = dyn_cast<PHINode>(inst))
      splitPhi(*phi, type);
    else if (call ? isComplexArithmetic(*call)
                  : isa<SelectInst>(inst) &&
                        inst->getOperand(0)->getType()->isIntegerTy())
      splitOperation(*inst);
  }
}

void eraseUnusedComplexParts(Module &module) {
  for (Function &function : make_early_inc_range(module))
    if (function.getName().starts_with(partPrefix) && function.use_empty())
      function.eraseFromParent();
}

} // namespace llvm::nu
