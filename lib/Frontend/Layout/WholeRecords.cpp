//===- WholeRecords.cpp - Copies of records become copies of fields -------===//

#include "FieldUses.h"

#include "llvm/Transforms/Utils/BasicBlockUtils.h"

namespace llvm::nu {

/// A record beyond this would be too many loads and stores.
constexpr int64_t maxCopiedBytes = 4096;

/// Repeats `transfer` for each record of its length.
static void loopOverRecords(MemIntrinsic &transfer, int64_t bytes) {
  IRBuilder<> builder(&transfer);
  Value *count = divideExactly(builder, transfer.getLength(), bytes);
  Instruction *ifAny = SplitBlockAndInsertIfThen(builder.CreateIsNotNull(count),
                                                 &transfer, false);
  auto [body, index] =
      SplitBlockAndInsertSimpleForLoop(count, ifAny->getIterator());
  transfer.moveBefore(body->getIterator());
  builder.SetInsertPoint(&transfer);
  for (Use &pointer : transfer.args()) {
    if (!pointer->getType()->isPointerTy())
      continue;
    unsigned position = pointer.getOperandNo();
    pointer = builder.CreateGEP(ArrayType::get(builder.getInt8Ty(), bytes),
                                pointer, index);
    Align known = transfer.getParamAlign(position).valueOrOne();
    transfer.removeParamAttr(position, Attribute::Alignment);
    transfer.addParamAttr(
        position, Attribute::getWithAlignment(builder.getContext(),
                                              commonAlignment(known, bytes)));
  }
  transfer.setLength(bytes);
}

/// What `transfer` writes `at` bytes from its start.
static Value *readPart(IRBuilder<> &builder, MemIntrinsic &transfer, int64_t at,
                       Type *type) {
  if (auto *copy = dyn_cast<MemTransferInst>(&transfer))
    return builder.CreateAlignedLoad(
        type, builder.CreatePtrAdd(copy->getRawSource(), builder.getInt64(at)),
        commonAlignment(copy->getSourceAlign().valueOrOne(), at),
        transfer.isVolatile());
  Value *byte = cast<MemSetInst>(transfer).getValue();
  if (auto *known = dyn_cast<Constant>(byte); known && known->isNullValue())
    return Constant::getNullValue(type);
  unsigned bits = transfer.getDataLayout().getTypeSizeInBits(type);
  return builder.CreateMul(builder.CreateZExt(byte, builder.getIntNTy(bits)),
                           builder.getInt(APInt::getSplat(bits, APInt(8, 1))));
}

bool splitTransfer(MemIntrinsic &transfer, const FieldAddress &address,
                   const Record &record) {
  auto *known = dyn_cast<ConstantInt>(transfer.getLength());
  int64_t start = mod(address.offset, record.bytes);
  if (!known || known->getValue().ugt(record.bytes - start)) {
    if (start != 0 || isa<MemMoveInst>(transfer) ||
        findFactor(transfer.getLength()) % record.bytes != 0)
      return false;
    loopOverRecords(transfer, record.bytes);
    return true;
  }
  int64_t length = known->getSExtValue();
  if (length > maxCopiedBytes)
    return false;

  IRBuilder<> builder(&transfer);
  SmallVector<std::pair<int64_t, Value *>> parts;
  for (int64_t at = 0; at < length;) {
    Cell cell = record.find(start + at);
    int64_t bytes =
        cell.field ? std::min(cell.field->bytes - cell.rest, length - at) : 1;
    if (cell.field) {
      Type *type = cell.field->type;
      if (bytes != cell.field->bytes || type->isAggregateType())
        type = builder.getIntNTy(bytes * 8);
      parts.emplace_back(at, readPart(builder, transfer, at, type));
    }
    at += bytes;
  }
  for (auto [at, value] : parts)
    builder.CreateAlignedStore(
        value,
        builder.CreatePtrAdd(transfer.getRawDest(), builder.getInt64(at)),
        commonAlignment(transfer.getDestAlign().valueOrOne(), at),
        transfer.isVolatile());
  transfer.eraseFromParent();
  return true;
}

void goThroughCopy(Use &pointer, Type *type) {
  auto *user = cast<Instruction>(pointer.getUser());
  auto *call = dyn_cast<CallBase>(user);
  Align alignment =
      call ? call->getParamAlign(pointer.getOperandNo()).valueOrOne()
           : getLoadStoreAlignment(user);
  IRBuilder<> builder(&user->getFunction()->getEntryBlock().front());
  AllocaInst *copy = builder.CreateAlloca(type);
  copy->setAlignment(std::max(copy->getAlign(), alignment));
  bool writes = isa<StoreInst>(user);
  builder.SetInsertPoint(writes ? user->getNextNode() : user);
  builder.SetCurrentDebugLocation(user->getDebugLoc());
  builder.CreateMemCpy(writes ? pointer.get() : copy, alignment,
                       writes ? copy : pointer.get(), alignment,
                       user->getDataLayout().getTypeStoreSize(type));
  pointer = copy;
}

} // namespace llvm::nu
