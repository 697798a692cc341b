//===- RaiseMemory.cpp - Loads and stores go through views ----------------===//

#include "Raiser.h"

#include "Effects.h"
#include "Fortran/Fortran.h"
#include "SourceNames.h"

#include "Nu/Analysis/Model.h"
#include "Nu/Dialect/DeclaredStrides.h"
#include "Nu/Dialect/RowTables.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/PatternMatch.h"

#include <numeric>

using namespace mlir;
using namespace mlir::nu;
using namespace mlir::nu::raising;

/// The type of `base[0]`, if `base` is an array or points to rows.
static llvm::Type *getRowType(llvm::Value *base) {
  llvm::Type *whole = nullptr;
  if (auto *global = dyn_cast<llvm::GlobalVariable>(base))
    whole = global->getValueType();
  else if (auto *local = dyn_cast<llvm::AllocaInst>(base))
    whole = local->getAllocatedType();
  if (whole)
    return whole->isArrayTy() ? whole->getArrayElementType() : nullptr;
  if (!isa<llvm::Constant>(base))
    for (llvm::User *user : base->users())
      if (auto *gep = dyn_cast<llvm::GetElementPtrInst>(user);
          gep && gep->getSourceElementType()->isArrayTy())
        return gep->getSourceElementType();
  return nullptr;
}

/// Keeps for witnesses the dimensions that constant subscripts have left out.
static void noteDeclaredStrides(ViewOp view, llvm::Value *base,
                                const llvm::DataLayout &layout) {
  SmallVector<int64_t> strides;
  for (llvm::Type *type = getRowType(base); type;
       type = type->isArrayTy() ? type->getArrayElementType() : nullptr)
    strides.push_back(layout.getTypeAllocSize(type).getKnownMinValue());
  if (strides.size() > std::max<size_t>(view.getStaticStrides().size(), 1))
    view->setAttr(declaredStridesAttrName,
                  DenseI64ArrayAttr::get(view.getContext(), strides));
}

static void noteFortranShape(ViewOp view, const llvm::nu::FortranShape &shape) {
  Builder builder(view);
  view->setAttr(declaredStridesAttrName,
                builder.getDenseI64ArrayAttr(shape.strides));
  view->setAttr(lowerBoundsAttrName,
                builder.getDenseI64ArrayAttr(shape.lowerBounds));
}

/// The view and the subscripts of the element of `type` at `address`.
std::pair<Value, SmallVector<Value>> Raiser::getElement(Address address,
                                                        Type type) {
  int64_t size = type.getIntOrFloatBitWidth() / 8;
  if (LocalOp array = privateArrays.lookup(address.base)) {
    if (address.getUnit() % size != 0)
      refuse("it reads '" + array.getName() + "' at odd offsets");
    return {array, {flatten(address, size)}};
  }

  RowTable *table = address.row ? findRowTable(address.base) : nullptr;
  if (table) {
    address.subscripts.insert(address.subscripts.begin(), address.row);
    address.strides.insert(address.strides.begin(), 0);
  }
  auto viewType =
      ViewType::get(builder.getContext(), type, address.strides.size());
  for (auto [base, view] : views)
    if (base == address.base && view.getType() == viewType &&
        view.getStaticOffset().front() == address.offset &&
        llvm::equal(view.getStaticStrides(), address.strides))
      return {view, address.subscripts};

  llvm::Value *source = getNamedBase(table ? table->base : address.base);
  std::string name = llvm::nu::getArrayName(
      source, table ? table->field : address.offset, candidate.function.copy);
  OpBuilder beforeRegion(raised.region);
  auto view = ViewOp::create(
      beforeRegion, loc, name.empty() ? "array" : name, type,
      table ? getTableArgument(*table) : getValue(address.base),
      builder.getIndexAttr(address.offset),
      getAsIndexOpFoldResult(builder.getContext(), address.strides));
  if (table)
    view->setAttr(rowTableAttrName, builder.getI64IntegerAttr(table->stride));
  else if (fortran)
    noteFortranShape(
        view, llvm::nu::getFortranShape(source, candidate.function.copy));
  else
    noteDeclaredStrides(view, source, candidate.function.copy.getDataLayout());
  views.emplace_back(address.base, view);
  return {view, address.subscripts};
}

Value Raiser::load(const Address &address, Type type) {
  if (obstacle)
    return getConstant(builder.getZeroAttr(type));
  auto [view, subscripts] = getElement(address, type);
  return builder.createOrFold<arith::BitcastOp>(
      loc, type, LoadOp::create(builder, loc, view, subscripts));
}

void Raiser::store(Value value, const Address &address) {
  if (obstacle)
    return;
  auto [view, subscripts] = getElement(address, value.getType());
  // The cells of a local array have one type, whatever they hold.
  value = builder.createOrFold<arith::BitcastOp>(
      loc, cast<ViewType>(view.getType()).getElementType(), value);
  StoreOp::create(builder, loc, value, view, subscripts);
}

void Raiser::raiseAccess(llvm::Instruction &inst) {
  llvm::Type *accessed = llvm::getLoadStoreType(&inst);
  auto *write = dyn_cast<llvm::StoreInst>(&inst);
  if (inst.isVolatile() || inst.isAtomic())
    return refuse(inst.isAtomic() ? "it has an atomic access"
                                  : "it has a volatile access");
  if (accessed->isPointerTy())
    return write ? refuse("it stores a pointer") : (void)getAddress(&inst);
  if (llvm::Value *hoisted = write ? nullptr : preamble.getInvariant(&inst)) {
    Value argument = getValue(hoisted);
    values[&inst] = argument;
    return;
  }

  Type type = getType(accessed);
  if (type.isInteger(1) || llvm::getLoadStoreAlignment(&inst).value() * 8 <
                               type.getIntOrFloatBitWidth())
    return refuse("it has a misaligned access");
  llvm::Value *pointer = llvm::getLoadStorePointerOperand(&inst);
  if (LocalOp array = temporaries.lookup(llvm::getUnderlyingObject(pointer)))
    return raiseTemporaryAccess(inst, array);
  Address address = getAccessed(pointer);
  noteAccess(address.base, inst, write);
  if (write)
    return store(getValue(write->getValueOperand()), address);
  Value loaded = load(address, type);
  values[&inst] = loaded;
}

/// The constant factor of a length. The other factors are added to `counts`.
static uint64_t factorLength(llvm::Value *length,
                             SmallVectorImpl<llvm::Value *> &counts,
                             unsigned depth = 0) {
  constexpr unsigned maxDepth = 3;
  if (auto *constant = dyn_cast<llvm::ConstantInt>(length))
    return constant->getLimitedValue();
  using namespace llvm::PatternMatch;
  // `n * 8` in `int`. A negative length would be undefined.
  llvm::Value *count = nullptr;
  if (const APInt *factor = nullptr;
      match(length,
            m_SExt(m_NSWMul(m_Value(count), m_StrictlyPositive(factor)))) ||
      match(length,
            m_SExt(m_NSWMul(m_StrictlyPositive(factor), m_Value(count))))) {
    counts.push_back(count);
    return factor->getLimitedValue();
  }
  auto *product = dyn_cast<llvm::BinaryOperator>(length);
  if (!product || product->getOpcode() != llvm::Instruction::Mul ||
      depth == maxDepth) {
    counts.push_back(length);
    return 1;
  }
  uint64_t left = factorLength(product->getOperand(0), counts, depth + 1);
  return llvm::SaturatingMultiply(
      left, factorLength(product->getOperand(1), counts, depth + 1));
}

void Raiser::raiseFill(llvm::MemIntrinsic &fill) {
  auto *copy = dyn_cast<llvm::MemCpyInst>(&fill);
  Address target = getAccessed(fill.getRawDest());
  llvm::Align alignment = fill.getDestAlign().valueOrOne();
  std::optional<Address> source;
  if (copy) {
    source = getAccessed(copy->getRawSource());
    alignment = std::min(alignment, copy->getSourceAlign().valueOrOne());
  }
  if (fill.isVolatile() || !fillWords(fill, fill.getLength(), target, source,
                                      fill.getArgOperand(1), alignment))
    refuse(llvm::nu::describeCall(fill));
}

/// Copies from `source`, or else repeats `byte`, in a loop over the widest
/// words that suit. The length is the product of `factors`. False if no word
/// suits.
bool Raiser::fillWords(llvm::Instruction &fill, ArrayRef<llvm::Value *> factors,
                       Address target, std::optional<Address> source,
                       llvm::Value *byte, llvm::Align alignment) {
  SmallVector<llvm::Value *> counts;
  uint64_t size = 1;
  for (llvm::Value *factor : factors)
    size = llvm::SaturatingMultiply(size, factorLength(factor, counts));
  uint64_t word = std::gcd(std::gcd(size, 8), alignment.value());
  // A local array has cells of one size.
  LocalOp local = privateArrays.lookup(target.base);
  LocalOp other = source ? privateArrays.lookup(source->base) : nullptr;
  for (LocalOp array : {local, other})
    if (array)
      word = std::min<uint64_t>(word, array.getType().getElementBytes());
  for (LocalOp array : {local, other})
    if (array && uint64_t(array.getType().getElementBytes()) != word)
      return false;
  if (size == 0 || size > INT32_MAX)
    return false;

  Type type = builder.getIntegerType(word * 8), i64 = builder.getI64Type();

  ExactMath math = exact();
  Value words = math.constant(size / word, i64);
  for (llvm::Value *count : counts) {
    Value records = math.widen(getValue(count), /*isSigned=*/false);
    math.require(arith::CmpIPredicate::sge, records, 0);
    math.require(arith::CmpIPredicate::sle, records,
                 std::min<uint64_t>(INT64_MAX / size, maxParameter));
    words = math.mul(records, words);
  }
  Value pattern;
  if (!source) {
    pattern = math.build<arith::MulIOp>(
        math.convert(getValue(byte), type, /*isSigned=*/false),
        getConstant(builder.getIntegerAttr(
            type, APInt::getSplat(word * 8, APInt(8, 1)))));
  }
  Value zero = math.constant(0, i64), one = math.constant(1, i64);
  auto loop = DoOp::create(builder, loc, zero, words, one,
                           source ? "memcpy" : "memset");
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToEnd(loop.getBody());
  target.add(loop.getIndex(), word);
  noteAccess(target.base, fill, /*isWrite=*/true);
  if (source) {
    source->add(loop.getIndex(), word);
    noteAccess(source->base, fill, /*isWrite=*/false);
  }
  store(source ? load(*source, type) : pattern, target);
  return true;
}

/// The type of all the loads and stores of `array`, if it has no other use and
/// lives from `start` within one iteration of the enclosing loop. Else null.
static llvm::Type *getPrivateElementType(llvm::AllocaInst &array,
                                         llvm::Instruction &start,
                                         llvm::nu::Candidate &candidate) {
  llvm::Loop *loop = candidate.function.loops.getLoopFor(start.getParent());
  if (!loop || loop->getHeader() == start.getParent())
    return nullptr;
  llvm::Type *type = nullptr;
  SmallVector<llvm::Use *> uses(llvm::make_pointer_range(array.uses()));
  while (!uses.empty()) {
    llvm::Use *use = uses.pop_back_val();
    auto *user = cast<llvm::Instruction>(use->getUser());
    if (isa<llvm::GetElementPtrInst>(user)) {
      llvm::append_range(uses, llvm::make_pointer_range(user->uses()));
      continue;
    }
    if (auto *marker = dyn_cast<llvm::LifetimeIntrinsic>(user);
        marker && (user == &start ||
                   marker->getIntrinsicID() == llvm::Intrinsic::lifetime_end))
      continue;
    if (llvm::getLoadStorePointerOperand(user) != use->get() ||
        !candidate.defines(user) || !loop->contains(user) ||
        !candidate.function.dominators.dominates(&start, user) ||
        (type && type != llvm::getLoadStoreType(user)))
      return nullptr;
    type = llvm::getLoadStoreType(user);
  }
  return type;
}

/// A small array that is declared in a loop becomes private to the iteration.
void Raiser::raiseLifetime(llvm::LifetimeIntrinsic &marker) {
  constexpr uint64_t maxPrivateBytes = 16 << 10;
  auto *array = dyn_cast<llvm::AllocaInst>(marker.getArgOperand(0));
  if (!array || privateArrays.contains(array))
    return;
  std::optional<llvm::TypeSize> bytes =
      array->getAllocationSize(marker.getDataLayout());
  llvm::Type *element =
      marker.getIntrinsicID() == llvm::Intrinsic::lifetime_start
          ? getPrivateElementType(*array, marker, candidate)
          : nullptr;
  int64_t size = element ? element->getScalarSizeInBits() / 8 : 0;
  if (size == 0 || !bytes || bytes->getKnownMinValue() > maxPrivateBytes ||
      bytes->getKnownMinValue() < uint64_t(size))
    return raised.sharedArrays.push_back(array);
  privateArrays[array] = LocalOp::create(
      builder, loc, llvm::nu::getSourceName(array), getType(element),
      ArrayRef<int64_t>(bytes->getKnownMinValue() / size));
}

void Raiser::noteAccess(llvm::Value *base, llvm::Instruction &inst,
                        bool isWrite) {
  if (llvm::nu::isErrno(base))
    refuse("it uses 'errno'");
  pointers.emplace_back(base, llvm::getLoadStorePointerOperand(&inst));
  if (!privateArrays.contains(base))
    accesses.insert(
        {base, inst.getMetadata(llvm::LLVMContext::MD_tbaa), isWrite});
}

/// Marks the views of each base that neither writes what another base reaches,
/// nor reaches what another writes.
void Raiser::markDistinctViews() {
  auto getLocation = [](llvm::Value *base, llvm::MDNode *tag) {
    llvm::AAMDNodes tags;
    tags.TBAA = tag;
    return llvm::MemoryLocation::getBeforeOrAfter(base, tags);
  };
  for (auto [base, tag, _] : accesses)
    raised.accessed.push_back(getLocation(base, tag));
  llvm::BatchAAResults aliases(candidate.function.aliases);
  llvm::SmallPtrSet<llvm::Value *, 8> overlapping;
  for (auto [written, writeTag, isWrite] : accesses)
    for (auto [other, otherTag, _] : accesses)
      if (isWrite && other != written &&
          !aliases.isNoAlias(getLocation(written, writeTag),
                             getLocation(other, otherTag)))
        overlapping.insert({written, other});
  for (auto [base, view] : views)
    view.setNoalias(!overlapping.contains(base));
}
