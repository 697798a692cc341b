//===- WidenMemory.cpp - Loads and stores in lanes ------------------------===//
//
// What is not contiguous is moved lane by lane. Gather and scatter instructions
// are several times slower than that on AMD's cores, and little faster on
// Intel's.
//
//===----------------------------------------------------------------------===//

#include "Widener.h"

#include "llvm/Analysis/VectorUtils.h"

namespace llvm::nu::lanes {

static bool isFull(Value *mask) { return isa<Constant>(mask); }

/// Addresses are computed in scalars, from the lanes of their subscripts.
Value *Widener::getLane(Value *value, unsigned lane) {
  Value *wide = get(value);
  if (!wide->getType()->isVectorTy())
    return wide;
  if (!isa<GetElementPtrInst, SExtInst, ZExtInst>(value))
    return emitter.CreateExtractElement(wide, lane);
  Instruction *copy = cast<Instruction>(value)->clone();
  for (Use &use : copy->operands())
    use.set(getLane(use, lane));
  return emitter.Insert(copy);
}

Value *Widener::getAddress(const Place &place, unsigned lane) {
  return emitter.CreatePtrAdd(
      getLane(place.pointer, lane),
      emitter.CreateMul(getLane(place.stride, lane),
                        place.isCopy ? emitter.getInt64(lane) : steps[lane]));
}

static void copyTag(Instruction &from, Instruction *to) {
  to->copyMetadata(from, {LLVMContext::MD_tbaa});
}

void Widener::emitContiguous(Instruction &inst, const Place &place,
                             Value *mask) {
  Value *pointer = get(place.pointer);
  Align alignment = getLoadStoreAlignment(&inst);
  Type *type = widen(getLoadStoreType(&inst));
  Instruction *wide = nullptr;
  if (auto *store = dyn_cast<StoreInst>(&inst)) {
    Value *value = getVector(store->getValueOperand());
    if (isFull(mask))
      wide = emitter.CreateAlignedStore(value, pointer, alignment);
    else
      wide = emitter.CreateMaskedStore(value, pointer, alignment, mask);
  } else {
    if (isFull(mask) || place.isCopy)
      wide = emitter.CreateAlignedLoad(type, pointer, alignment);
    else
      wide = emitter.CreateMaskedLoad(type, pointer, alignment, mask,
                                      Constant::getNullValue(type));
    define(inst, wide);
  }
  if (!place.isCopy)
    copyTag(inst, wide);
}

/// Transposes the square of elements in each segment of `rows`.
static void transpose(IRBuilder<> &builder, MutableArrayRef<Value *> rows) {
  int width = cast<FixedVectorType>(rows[0]->getType())->getNumElements();
  for (int bit = 1; bit < int(rows.size()); bit *= 2) {
    SmallVector<int, 16> low, high;
    for (int element = 0; element < width; ++element) {
      low.push_back(element & bit ? width + element - bit : element);
      high.push_back(low.back() + bit);
    }
    for (size_t row = 0; row < rows.size(); ++row) {
      if (row & bit)
        continue;
      Value *first = rows[row], *second = rows[row + bit];
      rows[row] = builder.CreateShuffleVector(first, second, low);
      rows[row + bit] = builder.CreateShuffleVector(first, second, high);
    }
  }
}

/// Lane `l` moves the segment `l / n` of row `l % n`, for a bundle of `n`.
void Widener::emitByLane(ArrayRef<Instruction *> bundle, Value *mask) {
  Instruction &first = *bundle.front();
  const Place &place = job.places.at(&first);
  unsigned fields = bundle.size();
  Type *element = getLoadStoreType(&first);
  Align alignment = std::min(getLoadStoreAlignment(&first), dump->getAlign());
  auto locate = [&, bits = getBits(mask)](unsigned lane) {
    Value *address = getAddress(place, lane);
    return isFull(mask)
               ? address
               : emitter.CreateSelect(emitter.CreateIsNotNull(emitter.CreateAnd(
                                          bits, 1ULL << lane)),
                                      address, dump);
  };
  auto tag = [&](Instruction *access) {
    if (fields == 1 && isFull(mask) && !place.isCopy)
      copyTag(first, access);
    return access;
  };

  SmallVector<Value *, 8> rows;
  if (isa<StoreInst>(first)) {
    for (Instruction *store : bundle)
      rows.push_back(getVector(store->getOperand(0)));
    transpose(emitter, rows);
    for (unsigned lane = 0; lane < width; ++lane) {
      Value *part =
          fields == 1
              ? emitter.CreateExtractElement(rows[0], lane)
              : emitter.CreateShuffleVector(
                    rows[lane % fields],
                    createSequentialMask(lane / fields * fields, fields, 0));
      tag(emitter.CreateAlignedStore(part, locate(lane), alignment));
    }
    return;
  }
  if (fields == 1) {
    Value *row = PoisonValue::get(widen(element));
    for (unsigned lane = 0; lane < width; ++lane)
      row = emitter.CreateInsertElement(
          row, tag(emitter.CreateAlignedLoad(element, locate(lane), alignment)),
          lane);
    return define(first, row);
  }
  for (unsigned row = 0; row < fields; ++row) {
    SmallVector<Value *, 8> parts;
    for (unsigned lane = row; lane < width; lane += fields)
      parts.push_back(emitter.CreateAlignedLoad(
          FixedVectorType::get(element, fields), locate(lane), alignment));
    rows.push_back(parts.size() == 1 ? parts[0]
                                     : concatenateVectors(emitter, parts));
  }
  transpose(emitter, rows);
  for (auto [load, row] : zip_equal(bundle, rows))
    define(*load, row);
}

void Widener::remember(Instruction &store, Value *mask) {
  const Place &place = job.places.at(&store);
  Type *type = widen(getLoadStoreType(&store));
  Value *addresses = emitter.CreatePtrAdd(
      getVector(place.pointer),
      emitter.CreateMul(getVector(place.stride), allSteps));
  auto save = [&](Value *value) {
    AllocaInst *slot = emitter.addSlot(value->getType());
    emitter.CreateStore(value, slot);
    return slot;
  };
  Value *old =
      isContiguous(store, place)
          ? emitter.CreateMaskedLoad(type, get(place.pointer), Align(), mask)
          : emitter.CreateMaskedGather(type, addresses, Align(), mask);
  undos.push_back({save(addresses), save(old), save(mask)});
}

void Widener::emitUndoing() {
  for (const Undo &undo : reverse(undos))
    emitter.CreateMaskedScatter(emitter.read(undo.values),
                                emitter.read(undo.addresses), Align(),
                                emitter.read(undo.mask));
}

bool Widener::isContiguous(Instruction &inst, const Place &place) const {
  auto *stride = dyn_cast<ConstantInt>(place.stride);
  return stride && !divergence.varies(place.pointer) &&
         stride->getZExtValue() ==
             inst.getDataLayout().getTypeStoreSize(getLoadStoreType(&inst));
}

void Widener::emitAccess(Instruction &inst, Value *mask) {
  if (job.undone.contains(&inst))
    remember(inst, mask);
  const Place &place = job.places.at(&inst);
  if (const Bundle *bundle = bundles.lookup(&inst)) {
    if (&inst == (isa<LoadInst>(inst) ? bundle->front() : bundle->back()))
      emitByLane(*bundle, mask);
  } else if (isa<LoadInst>(inst) && !divergence.varies(&inst)) {
    Instruction *copy = emitter.Insert(inst.clone());
    copy->dropUnknownNonDebugMetadata(LLVMContext::MD_tbaa);
    copy->setOperand(0, get(inst.getOperand(0)));
    define(inst, copy);
  } else if (isContiguous(inst, place)) {
    emitContiguous(inst, place, mask);
  } else {
    emitByLane(&inst, mask);
  }
}

} // namespace llvm::nu::lanes
