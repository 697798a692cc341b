//===- Linearize.cpp - An array gets one dimension ------------------------===//

#include "Layout.h"

#include "../Fortran/Descriptors.h"

#include "llvm/IR/GetElementPtrTypeIterator.h"

namespace llvm::nu {

static void appendElements(Constant *whole, SmallVectorImpl<Constant *> &all) {
  auto *array = dyn_cast<ArrayType>(whole->getType());
  if (!array)
    return all.push_back(whole);
  for (uint64_t position : seq(array->getNumElements()))
    appendElements(whole->getAggregateElement(position), all);
}

static Type *getElementType(Type *type) {
  while (type->isArrayTy())
    type = type->getArrayElementType();
  return type;
}

/// Turns each `x[i][j]` that is computed from `pointer` into `x[i * n + j]`.
/// `pointer` is `index` elements from `array`.
static void mergeSubscripts(Value *array, Type *element, Value *pointer,
                            Value *index) {
  for (User *user : SmallVector<User *>(pointer->users())) {
    auto *gep = dyn_cast<GetElementPtrInst>(user);
    if (!gep || getElementType(gep->getSourceElementType()) != element ||
        getElementType(gep->getResultElementType()) != element)
      continue;
    const DataLayout &layout = gep->getDataLayout();
    IRBuilder<> builder(gep);
    Value *sum = index;
    for (auto step = gep_type_begin(gep); step != gep_type_end(gep); ++step) {
      Value *term = builder.CreateNSWMul(
          builder.CreateSExtOrTrunc(step.getOperand(), builder.getInt64Ty()),
          builder.getInt64(step.getSequentialElementStride(layout) /
                           layout.getTypeAllocSize(element)));
      sum = sum ? builder.CreateNSWAdd(sum, term) : term;
    }
    mergeSubscripts(array, element, gep, sum);
    gep->replaceAllUsesWith(builder.CreateGEP(element, array, sum));
    gep->eraseFromParent();
  }
}

std::optional<Prevention> linearize(const DeclaredArray &array,
                                    Module &module) {
  Type *whole = array.getType(), *element = getElementType(whole);
  auto *local = dyn_cast<AllocaInst>(array.storage);
  auto *global = dyn_cast<GlobalVariable>(array.storage);
  // flang reaches what it allocates by one subscript already.
  if (std::optional<unsigned> rank = descriptor::getRank(whole); rank && *rank)
    return descriptor::isPointer(*array.storage)
               ? std::optional<Prevention>(
                     {"it is a pointer, whose elements may lie anywhere; put "
                      "the directive on a loop"})
               : std::nullopt;
  if (array.elementBytes == 0 && whole == element &&
      !(local && local->isArrayAllocation()))
    return Prevention{"it is not an array"};

  const DataLayout &layout = module.getDataLayout();
  if (layout.getTypeAllocSize(element).isZero())
    return std::nullopt;
  mergeSubscripts(array.storage, element, array.storage, nullptr);
  auto *flat = ArrayType::get(element, layout.getTypeAllocSize(whole) /
                                           layout.getTypeAllocSize(element));
  if (local) {
    local->setAllocatedType(flat);
  } else if (global->hasInitializer() && whole != element) {
    SmallVector<Constant *> elements;
    if (!global->getInitializer()->isNullValue())
      appendElements(global->getInitializer(), elements);
    global->replaceInitializer(elements.empty()
                                   ? Constant::getNullValue(flat)
                                   : ConstantArray::get(flat, elements));
  }
  return std::nullopt;
}

} // namespace llvm::nu
