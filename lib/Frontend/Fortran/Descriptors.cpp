//===- Descriptors.cpp - How flang describes an array at run time ---------===//

#include "Descriptors.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Local.h"

namespace llvm::nu::descriptor {

namespace {
enum Part : uint8_t { Address, Bytes, Code = 4, Kind, Dimensions = 7 };
enum DimensionPart : uint8_t { Extent = 1, Stride };
/// The values of `Code` and of `Kind`.
enum : uint8_t { Records = 42, Character = 40 };
enum : uint8_t { Fixed, Pointer };
/// The flags in the description of a type.
enum Flag : uint8_t { NoDefaults = 11, NoParts, NoFinalizer, NoAssignment };
} // namespace

std::optional<unsigned> getRank(Type *type) {
  auto *record = dyn_cast<StructType>(type);
  if (!record || !record->isLiteral() ||
      record->getNumElements() < Dimensions ||
      !record->getElementType(Address)->isPointerTy() ||
      !record->getElementType(Bytes)->isIntegerTy(64) ||
      !record->getElementType(Kind)->isIntegerTy(8) || record->isPacked())
    return std::nullopt;
  return record->getNumElements() > Dimensions &&
                 record->getElementType(Dimensions)->isArrayTy()
             ? record->getElementType(Dimensions)->getArrayNumElements()
             : 0;
}

Value *getAddress(Value *whole) { return FindInsertedValue(whole, {Address}); }
Value *getBytes(Value *whole) { return FindInsertedValue(whole, {Bytes}); }

Value *getExtent(Value *whole, unsigned dimension) {
  return FindInsertedValue(whole, {Dimensions, dimension, Extent});
}

Value *getStride(Value *whole, unsigned dimension) {
  return FindInsertedValue(whole, {Dimensions, dimension, Stride});
}

Value *setStride(IRBuilder<> &builder, Value *whole, unsigned dimension,
                 Value *stride) {
  return builder.CreateInsertValue(whole, stride,
                                   {Dimensions, dimension, Stride});
}

LoadInst *loadExtent(IRBuilder<> &builder, Type *type, Value *home,
                     unsigned dimension) {
  return builder.CreateLoad(
      builder.getInt64Ty(),
      builder.CreateGEP(type, home,
                        {builder.getInt32(0), builder.getInt32(Dimensions),
                         builder.getInt32(dimension),
                         builder.getInt32(Extent)}));
}

static std::optional<uint64_t> getNumber(Value *whole, unsigned position) {
  auto *number =
      dyn_cast_or_null<ConstantInt>(FindInsertedValue(whole, position));
  return number ? std::optional(number->getZExtValue()) : std::nullopt;
}

bool isOfRecords(Value *whole) {
  return getNumber(whole, Code).value_or(Records) == Records;
}

bool isFixed(Value *whole) { return getNumber(whole, Kind) == Fixed; }

static bool hasFlag(Value *whole, Flag flag) {
  unsigned position = Dimensions + (getRank(whole->getType()) != 0u);
  auto *type =
      position < whole->getType()->getStructNumElements()
          ? dyn_cast_or_null<GlobalVariable>(FindInsertedValue(whole, position))
          : nullptr;
  return type && type->hasInitializer() &&
         getNumber(type->getInitializer(), flag) == 1u;
}

bool isPlain(Value *whole) {
  // A string would be padded, and an unknown type may be anything.
  if (!isOfRecords(whole))
    return getNumber(whole, Code) < Character;
  return hasFlag(whole, NoParts) && hasFlag(whole, NoFinalizer) &&
         hasFlag(whole, NoAssignment);
}

bool hasDefaults(Value *whole) { return !hasFlag(whole, NoDefaults); }

/// The one store or copy to the start of `home`, or null.
static Instruction *findWriter(Value &home) {
  if (!isa<AllocaInst>(home) ||
      !getRank(cast<AllocaInst>(home).getAllocatedType()))
    return nullptr;
  Instruction *writer = nullptr;
  for (Use &use : home.uses()) {
    auto *user = cast<Instruction>(use.getUser());
    if (!(isa<StoreInst>(user) && use.getOperandNo() == 1) &&
        !(isa<MemCpyInst>(user) && use.getOperandNo() == 0))
      continue;
    if (writer)
      return nullptr;
    writer = user;
  }
  return writer;
}

Value *findInitialValue(Value &home) {
  if (auto *global = dyn_cast<GlobalVariable>(&home))
    return global->hasInitializer() ? global->getInitializer() : nullptr;
  Instruction *writer = findWriter(home);
  constexpr unsigned maxCopies = 8;
  for (unsigned i = 0; i < maxCopies && isa_and_present<MemCpyInst>(writer);
       ++i) {
    Value *source = cast<MemCpyInst>(writer)->getRawSource();
    writer = findWriter(*source);
  }

  auto *store = dyn_cast_or_null<StoreInst>(writer);
  return store && getRank(store->getValueOperand()->getType())
             ? store->getValueOperand()
             : nullptr;
}

/// Only the descriptors of allocatable arrays and pointers change in place, and
/// a store of flang's is to a variable that serves that value alone.
Value *findValue(Value &home) {
  Value *value = isa<AllocaInst>(home) ? findInitialValue(home) : nullptr;
  return value && ((isFixed(value) &&
                    !isa_and_present<ConstantData>(getAddress(value))) ||
                   (isa<StoreInst>(findWriter(home)) &&
                    all_of(home.users(), IsaPred<StoreInst, MemCpyInst>)))
             ? value
             : nullptr;
}

bool isPointer(Value &home) {
  Value *value = findInitialValue(home);
  return !value ? isa<AllocaInst>(home) : getNumber(value, Kind) == Pointer;
}

/// The part of `whole` that `load` reads from it, or null.
static Value *findLoaded(LoadInst &load, Value *whole, int64_t offset) {
  Type *type = whole->getType();
  APInt rest(64, offset);
  SmallVector<APInt> indices =
      load.getDataLayout().getGEPIndicesForOffset(type, rest);
  SmallVector<unsigned> path;
  for (const APInt &index : drop_begin(indices))
    path.push_back(index.getZExtValue());
  for (; type->isAggregateType(); type = type->getContainedType(0))
    path.push_back(0);
  return rest.isZero() && type == load.getType()
             ? FindInsertedValue(whole, path)
             : nullptr;
}

/// Erases the descriptor at `home` if it is only written.
static bool eraseIfUnread(AllocaInst &home) {
  Instruction *writer = findWriter(home);
  if (!writer || !home.hasOneUse())
    return false;
  Value *written = writer->getOperand(0);
  writer->eraseFromParent();
  if (written != &home)
    RecursivelyDeleteTriviallyDeadInstructions(written);
  home.eraseFromParent();
  return true;
}

void forwardAll(Function &function) {
  SmallVector<WeakTrackingVH> dead;
  for (Instruction &inst : instructions(function)) {
    auto *load = dyn_cast<LoadInst>(&inst);
    if (!load)
      continue;
    int64_t offset = 0;
    Value *whole = findValue(*GetPointerBaseWithConstantOffset(
        load->getPointerOperand(), offset, load->getDataLayout()));
    if (Value *part = whole ? findLoaded(*load, whole, offset) : nullptr) {
      load->replaceAllUsesWith(part);
      dead.emplace_back(load);
    }
  }
  RecursivelyDeleteTriviallyDeadInstructions(dead);

  SmallVector<WeakVH> homes;
  for (Instruction &inst : instructions(function))
    if (isa<AllocaInst>(inst) && findValue(inst))
      homes.emplace_back(&inst);
  // One may be read only to fill another.
  for (bool isChanged = true; std::exchange(isChanged, false);)
    for (Value *home : homes)
      isChanged |= home && eraseIfUnread(cast<AllocaInst>(*home));
}

} // namespace llvm::nu::descriptor
