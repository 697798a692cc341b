//===- SplitIntoFields.cpp - An array of records becomes arrays of fields -===//
//
// Cell `c` of a field of record `r` becomes element `c * count + r` of that
// field's array, so that each cell is contiguous along the records. A variable
// becomes one for each field. An allocatable array keeps its one block, in
// which the fields' arrays follow each other.
//
//===----------------------------------------------------------------------===//

#include "FieldUses.h"

#include "../Fortran/Descriptors.h"
#include "../Fortran/Fortran.h"
#include "../SourceNames.h"

#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/DebugInfo.h"

namespace llvm::nu {

/// The outermost named record of `bytes` in `type`, or of any size for zero.
static StructType *findRecordType(Type *type, uint64_t bytes,
                                  const DataLayout &layout) {
  auto *record = dyn_cast<StructType>(type);
  if (record && !record->isLiteral())
    return bytes == 0 || layout.getTypeAllocSize(record) == bytes ? record
                                                                  : nullptr;
  // clang makes up a record for an array whose initial values end in zeros.
  if (type->isArrayTy() || bytes != 0)
    for (Type *part : type->subtypes())
      if (StructType *found = findRecordType(part, bytes, layout))
        return found;
  return nullptr;
}

namespace {
class FieldSplitter {
public:
  FieldSplitter(const DeclaredArray &array, StructType *type, Module &module)
      : array(array), module(module), layout(module.getDataLayout()),
        record(type, layout, /*keepsStrings=*/isFortran(module)),
        builder(module.getContext()) {}

  std::optional<Prevention> run();

private:
  /// The array of each field, and the number of records.
  struct Storage {
    SmallVector<Value *> fields;
    Value *count = nullptr;
  };

  std::optional<Prevention> splitGlobal(GlobalVariable &global);
  Constant *gatherInitializer(GlobalVariable &global, const Field &field,
                              int64_t count) const;
  void describeField(GlobalVariable &whole, GlobalVariable &part,
                     const Field &field) const;
  void splitLocal(AllocaInst &local);
  void splitBlock(LoadInst &address);
  Value *getAddress(const FieldAddress &address, const Cell &cell);
  void fixStrides(StoreInst &store, const Field &field, Value *count);
  void redirect(Use &use, const FieldAddress &address);
  Value *multiply(Value *value, int64_t factor) {
    return factor == 1 ? value
                       : builder.CreateNSWMul(value, builder.getInt64(factor));
  }

  const DeclaredArray &array;
  Module &module;
  const DataLayout &layout;
  Record record;
  IRBuilder<> builder;
  DenseMap<Value *, Storage> storages;
};
} // namespace

/// Null if the initial value cannot be taken apart.
Constant *FieldSplitter::gatherInitializer(GlobalVariable &global,
                                           const Field &field,
                                           int64_t count) const {
  auto *type = ArrayType::get(field.type, field.cells * count);
  if (Constant *uniform = ConstantFoldLoadFromUniformValue(
          global.getInitializer(), type, layout))
    return uniform;
  SmallVector<Constant *> values;
  for (int64_t cell : seq(field.cells)) {
    int64_t offset = field.offset;
    for (const Field::Dimension &dimension : field.dimensions)
      offset += cell / dimension.cells % dimension.count * dimension.stride;
    for (int64_t number : seq(count))
      if (!values.emplace_back(ConstantFoldLoadFromConst(
              global.getInitializer(), field.type,
              APInt(64, number * record.bytes + offset), layout)))
        return nullptr;
  }
  return ConstantArray::get(type, values);
}

/// Tells reports and debuggers that `part` is `a.x`.
void FieldSplitter::describeField(GlobalVariable &whole, GlobalVariable &part,
                                  const Field &field) const {
  SmallVector<DIGlobalVariableExpression *> names;
  whole.getDebugInfo(names);
  if (names.empty() || module.empty())
    return;
  DICompileUnit *unit = *module.debug_compile_units_begin();
  DIBuilder debug(module, /*AllowUnresolved=*/false, unit);
  bool isReal = field.type->isFloatingPointTy();
  auto count = static_cast<int64_t>(part.getValueType()->getArrayNumElements());
  DIType *type = debug.createArrayType(
      count * field.bytes * 8, 0,
      debug.createBasicType(isReal ? "real" : "integer", field.bytes * 8,
                            isReal ? dwarf::DW_ATE_float
                                   : dwarf::DW_ATE_signed),
      debug.getOrCreateArray(
          debug.getOrCreateSubrange(isFortran(module) ? 1 : 0, count)));
  const DIGlobalVariable *old = names.front()->getVariable();
  part.addDebugInfo(debug.createGlobalVariableExpression(
      unit, getArrayName(&whole, field.offset, *module.begin()), "",
      old->getFile(), old->getLine(), type, old->isLocalToUnit()));
  debug.finalize();
}

std::optional<Prevention> FieldSplitter::splitGlobal(GlobalVariable &global) {
  int64_t count =
      static_cast<int64_t>(layout.getTypeAllocSize(global.getValueType())) /
      record.bytes;
  Storage &storage = storages[&global];
  storage.count = builder.getInt64(count);
  for (const Field &field : record.fields) {
    Constant *initializer = nullptr;
    if (global.hasInitializer()) {
      initializer = gatherInitializer(global, field, count);
      if (!initializer)
        return Prevention{"its initial value cannot be taken apart"};
    }
    auto *part = new GlobalVariable(
        module, ArrayType::get(field.type, field.cells * count),
        global.isConstant(), global.getLinkage(), initializer,
        global.getName() + ".aos_to_soa." + Twine(field.offset));
    part->copyAttributesFrom(&global);
    part->setAlignment(std::max(global.getAlign().valueOrOne(),
                                layout.getABITypeAlign(field.type)));
    if (global.hasComdat())
      part->setComdat(module.getOrInsertComdat(part->getName()));
    describeField(global, *part, field);
    storage.fields.push_back(part);
  }
  return std::nullopt;
}

void FieldSplitter::splitLocal(AllocaInst &local) {
  builder.SetInsertPoint(&local);
  Storage &storage = storages[&local];
  storage.count = multiply(
      builder.CreateZExtOrTrunc(local.getArraySize(), builder.getInt64Ty()),
      static_cast<int64_t>(layout.getTypeAllocSize(local.getAllocatedType())) /
          record.bytes);
  for (const Field &field : record.fields) {
    AllocaInst *part =
        builder.CreateAlloca(field.type, multiply(storage.count, field.cells));
    setSourceName(*part,
                  getArrayName(&local, field.offset, *local.getFunction()));
    storage.fields.push_back(part);
  }
}

void FieldSplitter::splitBlock(LoadInst &address) {
  builder.SetInsertPoint(address.getNextNode());
  Storage &storage = storages[&address];
  for (unsigned d : seq(descriptor::getRank(array.getType()).value_or(0))) {
    LoadInst *extent = descriptor::loadExtent(builder, array.getType(),
                                              address.getPointerOperand(), d);
    extent->setAAMetadata(address.getAAMetadata());
    storage.count =
        d == 0 ? extent : builder.CreateNSWMul(storage.count, extent);
  }
  // With the strictest alignments first, none needs padding.
  auto getRank = [&](const Field &field) {
    return std::pair(
        -static_cast<int64_t>(layout.getABITypeAlign(field.type).value()),
        field.offset);
  };
  for (const Field &field : record.fields) {
    int64_t before = 0;
    for (const Field &other : record.fields)
      if (getRank(other) < getRank(field))
        before += other.bytes * other.cells;
    storage.fields.push_back(
        before == 0
            ? &address
            : builder.CreatePtrAdd(&address, multiply(storage.count, before)));
  }
}

Value *FieldSplitter::getAddress(const FieldAddress &address,
                                 const Cell &cell) {
  const Storage &storage = storages[address.root];
  Value *number =
      builder.getInt64(divideFloorSigned(address.offset, record.bytes));
  Value *part = builder.getInt64(cell.number);
  auto add = [&](Value *&sum, Value *term) {
    sum = isa<Constant>(sum) && cast<Constant>(sum)->isNullValue()
              ? term
              : builder.CreateNSWAdd(term, sum);
  };
  for (FieldAddress::Term term : address.terms) {
    Value *value = divideExactly(builder, term.value, 1);
    if (!stepsOverRecords(term, record)) {
      const Field::Dimension *along = cell.field->findDimension(term.stride);
      add(part, multiply(value, term.stride / along->stride * along->cells));
    } else if (term.stride == 1) {
      add(number, divideExactly(builder, term.value, record.bytes));
    } else {
      add(number, multiply(value, term.stride / record.bytes));
    }
  }
  if (cell.field->cells > 1)
    add(number, builder.CreateNSWMul(part, storage.count));
  Value *element = builder.CreateGEP(
      cell.field->type, storage.fields[cell.field - record.fields.data()],
      number);
  return cell.rest == 0
             ? element
             : builder.CreatePtrAdd(element, builder.getInt64(cell.rest));
}

void FieldSplitter::fixStrides(StoreInst &store, const Field &field,
                               Value *count) {
  builder.SetInsertPoint(&store);
  Value *whole = store.getValueOperand();
  for (unsigned d : seq(descriptor::getRank(whole->getType()).value_or(0))) {
    Value *stride = descriptor::getStride(whole, d);
    if (findFactor(stride) % record.bytes == 0) {
      stride = divideExactly(builder, stride, record.bytes);
    } else {
      int64_t bytes = cast<ConstantInt>(stride)->getSExtValue();
      const Field::Dimension *along = field.findDimension(bytes);
      stride = multiply(count, bytes / along->stride * along->cells);
    }
    whole =
        descriptor::setStride(builder, whole, d, multiply(stride, field.bytes));
  }
  store.setOperand(0, whole);
}

void FieldSplitter::redirect(Use &use, const FieldAddress &address) {
  auto *user = cast<Instruction>(use.getUser());
  Cell cell = record.find(address.offset);
  builder.SetInsertPoint(user);
  use = getAddress(address, cell);

  Align known =
      commonAlignment(layout.getABITypeAlign(cell.field->type), cell.rest);
  if (isa<LoadInst, StoreInst>(user)) {
    setLoadStoreAlignment(user, known);
  } else if (auto *call = dyn_cast<CallBase>(user)) {
    call->removeParamAttr(use.getOperandNo(), Attribute::Alignment);
  } else if (auto *part = dyn_cast<InsertValueInst>(user)) {
    fixStrides(*findDescriptorStore(*part), *cell.field,
               storages[address.root].count);
  }
}

std::optional<Prevention> FieldSplitter::run() {
  FieldUses uses;
  if (std::optional<Prevention> prevention = findFieldUses(array, record, uses))
    return prevention;
  auto *global = dyn_cast<GlobalVariable>(array.storage);
  bool isAllocatable = descriptor::getRank(array.getType()).has_value();
  if (!isAllocatable && !global)
    splitLocal(cast<AllocaInst>(*array.storage));
  else if (!isAllocatable)
    if (std::optional<Prevention> prevention = splitGlobal(*global))
      return prevention;

  for (auto &[use, address] : uses.operands) {
    if (!storages.contains(address.root))
      splitBlock(cast<LoadInst>(*address.root));
    redirect(*use, address);
  }
  for (Instruction *leftover : reverse(uses.leftovers))
    leftover->eraseFromParent();
  if (!isAllocatable && global)
    global->eraseFromParent();
  else if (!isAllocatable)
    cast<Instruction>(array.storage)->eraseFromParent();
  return std::nullopt;
}

/// Null if the module never subscripts the allocatable array.
static StructType *findSubscriptedType(ArrayRef<Value *> addresses) {
  for (Value *address : addresses)
    for (User *user : address->users())
      if (auto *gep = dyn_cast<GetElementPtrInst>(user))
        if (auto *type = dyn_cast<StructType>(gep->getSourceElementType()))
          return type;
  return nullptr;
}

static std::optional<Prevention> splitAllocatable(const DeclaredArray &array,
                                                  Module &module) {
  // Only the unit that defines the array can tell, and that is enough.
  if (Value *first = descriptor::findInitialValue(*array.storage)) {
    if (descriptor::isPointer(*array.storage))
      return Prevention{"it is a pointer, whose records others may reach too; "
                        "put the directive on a loop"};
    if (!descriptor::isOfRecords(first) ||
        descriptor::getRank(first->getType()) == 0u)
      return Prevention{"it is not an array of records of one type"};
    if (!descriptor::isPlain(first) || descriptor::hasDefaults(first))
      return Prevention{"flang's library looks after its records, which have "
                        "default values, allocatable parts or procedures"};
  }
  SmallVector<Value *> addresses;
  if (auto prevention = findAddressLoads(*array.storage, addresses))
    return prevention;
  StructType *type = findSubscriptedType(addresses);
  // With no fields to find, any use of the address is refused.
  if (!type)
    type = StructType::create({StructType::get(module.getContext())}, "none");
  if (auto prevention = FieldSplitter(array, type, module).run())
    return prevention;

  // A debugger would look for the old layout.
  if (auto *global = dyn_cast<GlobalVariable>(array.storage)) {
    global->setName(global->getName() + ".aos_to_soa");
    global->eraseMetadata(LLVMContext::MD_dbg);
  } else {
    for (DbgVariableRecord *name : findDVRDeclares(array.storage))
      name->eraseFromParent();
    setSourceName(cast<Instruction>(*array.storage), array.name);
  }
  return std::nullopt;
}

std::optional<Prevention> splitIntoFields(const DeclaredArray &array,
                                          Module &module) {
  if (descriptor::getRank(array.getType()))
    return splitAllocatable(array, module);
  auto *local = dyn_cast<AllocaInst>(array.storage);
  StructType *type = findRecordType(array.getType(), array.elementBytes,
                                    module.getDataLayout());
  // An initial value that spells out its padding has a type of its own.
  if (StructType *named = StructType::getTypeByName(
          module.getContext(), "struct." + array.recordName);
      named && !type && named->isSized())
    type = findRecordType(named, array.elementBytes, module.getDataLayout());
  if (!type && array.elementBytes != 0)
    return Prevention{"its initial value cannot be taken apart"};
  if (!type || (array.elementBytes == 0 && type == array.getType() &&
                !(local && local->isArrayAllocation())))
    return Prevention{"it is not an array of records"};
  return FieldSplitter(array, type, module).run();
}

} // namespace llvm::nu
