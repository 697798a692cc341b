//===- Invariants.cpp - A kernel's values that the host can compute -------===//

#include "Invariants.h"

#include "llvm/Analysis/Loads.h"
#include "llvm/Analysis/ValueTracking.h"

namespace llvm::nu {

bool Invariants::contains(Value *value, unsigned depth) {
  constexpr unsigned maxDepth = 64;
  if (auto *parameter = dyn_cast<Argument>(value))
    return kernel.getInput(*parameter);
  auto *inst = dyn_cast<Instruction>(value);
  if (!inst)
    return true;
  if (auto found = known.find(inst); found != known.end())
    return found->second;
  auto *load = dyn_cast<LoadInst>(inst);
  bool isRepeatable =
      load ? load->isSimple() && isFixed(*load)
           : inst->isIntDivRem() || isSafeToSpeculativelyExecute(inst);
  bool isInvariant =
      isRepeatable && depth < maxDepth &&
      all_of(
          inst->operand_values(),
          [&](Value *operand) { return contains(operand, depth + 1); });
  return known[inst] = isInvariant;
}

/// The kernel may skip the load, where its pointer is null or garbage, or its
/// subscript is out of bounds.
Value *Invariants::repeatLoad(LoadInst &load) {
  Value *address = getOnHost(load.getPointerOperand());
  IRBuilder<> builder(kernel.site);
  Type *type = load.getType();
  Value *zero = builder.CreateAlloca(type), *start = builder.getInt64(0);
  ConstantInt *bytes =
      builder.getInt64(load.getDataLayout().getTypeStoreSize(type));
  builder.CreateStore(Constant::getNullValue(type), zero);
  kernel.fixedCells.insert({address, bytes->getSExtValue()});
  if (!isDereferenceablePointer(address, type, load.getDataLayout())) {
    Value *exists = nullptr;
    if (load.getParent()->isEntryBlock()) {
      // It is skipped only if nothing runs.
      exists = builder.getTrue();
      for (Value *groups : kernel.groups)
        exists =
            builder.CreateAnd(builder.CreateICmpSGT(groups, start), exists);
    } else {
      exists = builder.CreateIsNotNull(createCall(
          builder, kernel.announcesLoads ? "__nu_can_copy" : "__nu_can_read",
          builder.getInt64Ty(), {address, start, bytes}));
    }
    address = builder.CreateSelect(exists, address, zero);
  }
  if (kernel.announcesLoads)
    createCall(builder, "__nu_host_reads", builder.getVoidTy(),
               {address, start, bytes});
  return builder.CreateFreeze(
      builder.CreateAlignedLoad(type, address, load.getAlign()));
}

Value *Invariants::getOnHost(Value *value) {
  if (auto *parameter = dyn_cast<Argument>(value))
    return kernel.getInput(*parameter);
  auto *inst = dyn_cast<Instruction>(value);
  if (!inst)
    return value;
  if (Value *copy = copies.lookup(inst))
    return copy;
  if (auto *load = dyn_cast<LoadInst>(inst)) {
    Value *loaded = repeatLoad(*load);
    return copies[inst] = loaded;
  }

  Instruction *copy = inst->clone();
  for (Use &operand : copy->operands())
    operand = getOnHost(operand);
  copy->dropPoisonGeneratingAnnotations();
  copy->dropUnknownNonDebugMetadata();
  IRBuilder<> builder(kernel.site);
  // The kernel may skip a division that would trap.
  if (copy->isIntDivRem()) {
    Value *divisor = copy->getOperand(1);
    Type *type = divisor->getType();
    Value *traps = builder.CreateIsNull(divisor);
    if (is_contained({Instruction::SDiv, Instruction::SRem}, copy->getOpcode()))
      traps = builder.CreateOr(
          traps,
          builder.CreateAnd(
              builder.CreateICmpEQ(divisor, Constant::getAllOnesValue(type)),
              builder.CreateICmpEQ(
                  copy->getOperand(0),
                  ConstantInt::get(type, APInt::getSignedMinValue(
                                             type->getScalarSizeInBits())))));
    copy->setOperand(
        1, builder.CreateSelect(traps, ConstantInt::get(type, 1), divisor));
  }
  builder.Insert(copy)->setDebugLoc(kernel.site->getDebugLoc());
  return copies[inst] = canCreatePoison(cast<Operator>(copy))
                            ? builder.CreateFreeze(copy)
                            : copy;
}

} // namespace llvm::nu
