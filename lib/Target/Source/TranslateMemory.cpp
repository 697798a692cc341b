//===- TranslateMemory.cpp - Pointers and views become arrays -------------===//

#include "Translator.h"

#include "Nu/Dialect/Atomics.h"
#include "Nu/Dialect/GuardOps.h"
#include "Nu/Dialect/Prefetch.h"
#include "Nu/Target/Identifiers.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::nu;
using namespace mlir::nu::source;

Layout::Layout(Type type) {
  if (auto array = dyn_cast<LLVM::LLVMArrayType>(type)) {
    *this = Layout(array.getElementType());
    bytes *= array.getNumElements();
    scalars *= array.getNumElements();
  } else if (auto record = dyn_cast<LLVM::LLVMStructType>(type)) {
    for (Type member : record.getBody()) {
      Layout field(member);
      int64_t boundary = record.isPacked() ? 1 : field.alignment;
      onlyType = scalars == 0 || onlyType == field.onlyType ? field.onlyType
                                                            : std::nullopt;
      bytes = llvm::alignTo(bytes, boundary) + field.bytes;
      alignment = std::max(alignment, boundary);
      scalars += field.scalars;
      isKnown &= field.isKnown;
    }
    bytes = llvm::alignTo(bytes, alignment);
  } else {
    onlyType = getScalar(type);
    isKnown = onlyType != Scalar::Void && !getLanes(type);
    bytes = alignment = isKnown ? getBytes(*onlyType) : 1;
    scalars = 1;
  }
}

int64_t Layout::getFieldOffset(LLVM::LLVMStructType record, size_t field) {
  int64_t offset = 0, bytes = 0;
  for (Type member : record.getBody().take_front(field + 1)) {
    Layout layout(member);
    offset =
        llvm::alignTo(offset + bytes, record.isPacked() ? 1 : layout.alignment);
    bytes = layout.bytes;
  }
  return offset;
}

SmallVector<std::pair<int64_t, Scalar>> Layout::listScalars(Type type) {
  SmallVector<std::pair<int64_t, Scalar>> all;
  auto add = [&](int64_t start, Type member) {
    for (auto [offset, scalar] : listScalars(member))
      all.emplace_back(start + offset, scalar);
  };
  if (auto array = dyn_cast<LLVM::LLVMArrayType>(type))
    for (int64_t index : llvm::seq<int64_t>(array.getNumElements()))
      add(index * Layout(array.getElementType()).bytes, array.getElementType());
  else if (auto record = dyn_cast<LLVM::LLVMStructType>(type))
    for (auto [field, member] : llvm::enumerate(record.getBody()))
      add(getFieldOffset(record, field), member);
  else
    all.emplace_back(0, getScalar(type));
  return all;
}

/// The type that `pointer` is first seen to be used with, or else bytes.
Scalar Translator::findCellType(Value pointer) {
  if (auto [found, isNew] = cellTypes.try_emplace(pointer, Scalar::I8); !isNew)
    return found->second;
  for (OpOperand &use : pointer.getUses()) {
    Scalar type =
        TypeSwitch<Operation *, Scalar>(use.getOwner())
            .Case([](ViewOp view) {
              return getScalar(view.getType().getElementType());
            })
            .Case([](LLVM::LoadOp load) { return getScalar(load.getType()); })
            .Case([&](LLVM::StoreOp store) {
              return store.getAddr() == pointer
                         ? getScalar(store.getValue().getType())
                         : Scalar::Void;
            })
            .Case([&](LLVM::GEPOp offset) { return findCellType(offset); })
            .Case([&](LLVM::CallOp call) {
              auto callee = symbols.lookup<LLVM::LLVMFuncOp>(
                  call.getCallee().value_or(""));
              return callee && !callee.isExternal() &&
                             use.getOperandNumber() < callee.getNumArguments()
                         ? findCellType(
                               callee.getArgument(use.getOperandNumber()))
                         : Scalar::Void;
            })
            .Case([&](BranchOpInterface branch) {
              std::optional<BlockArgument> next =
                  branch.getSuccessorBlockArgument(use.getOperandNumber());
              return next ? findCellType(*next) : Scalar::Void;
            })
            .Default(Scalar::Void);
    if (type > Scalar::I8)
      return cellTypes[pointer] = type;
  }
  return Scalar::I8;
}

Variable *Translator::addPointer(const Expr *address, Scalar cells,
                                 StringRef name) {
  Variable *pointer = exprs.addVariable({name.str(), cells, Variable::Pointer});
  if (address->is(Code::AddressOf))
    pointer->aliased = address->variable->getStorage();
  assign(exprs.getVariable(pointer), address);
  return pointer;
}

Translator::Place Translator::getPlace(Value pointer) {
  if (auto found = places.find(pointer); found != places.end())
    return found->second;
  const Expr *address = get(pointer);
  if (!address->is(Code::AddressOf))
    return {addPointer(address, findCellType(pointer), ""), exprs.getIndex(0)};
  return {
      address->variable,
      exprs.get(Linear(exprs.getIndex(0))
                    .add((*address)[0], getBytes(address->variable->type)))};
}

const Expr *Translator::getAddress(Place place) {
  bool isAtCell = Linear(place.bytes).divide(getBytes(place.array->type));
  return getAddress(place, isAtCell ? place.array->type : Scalar::I8);
}

/// The address of a cell of the type `cells`, if need be through a new pointer.
const Expr *Translator::getAddress(Place place, Scalar cells) {
  Linear index(place.bytes);
  const Expr *start = exprs.getAddress(place.array, exprs.getIndex(0));
  if (!index.divide(getBytes(cells))) {
    start = getAddress(place, Scalar::I8);
    index = Linear(exprs.getIndex(0));
  } else if (place.array->type == cells) {
    return exprs.getAddress(place.array, exprs.get(index));
  }
  std::pair key(start, -static_cast<int64_t>(cells));
  if (!known.count(key))
    known.insert(
        key, exprs.getVariable(addPointer(start, cells, place.array->name)));
  return exprs.getAddress(known.lookup(key)->variable, exprs.get(index));
}

const Expr *Translator::getElement(Place place, int64_t offset, Scalar type,
                                   bool isVolatile) {
  place.bytes = exprs.get(Linear(place.bytes).add(exprs.getIndex(offset), 1));
  const Expr *address = getAddress(place, type);
  if (!isVolatile)
    return exprs.getElement(address->variable, (*address)[0]);
  Variable *pointer = addPointer(address, type, place.array->name);
  pointer->isVolatile = true;
  return exprs.getElement(pointer, exprs.getIndex(0));
}

void Translator::translateView(ViewOp op) {
  Scalar type = getScalar(op.getType().getElementType());
  // Elements are naturally aligned, so the division is exact.
  auto toCells = [&](OpFoldResult bytes) {
    std::optional<int64_t> constant = getConstantIntValue(bytes);
    const Expr *expr =
        constant ? exprs.getIndex(*constant) : get(cast<Value>(bytes));
    if (Linear cells(expr); cells.divide(getBytes(type)))
      return exprs.get(cells);
    return simplify(exprs.get(Code::Div, expr, exprs.getIndex(getBytes(type))));
  };
  Place place = getPlace(op.getBase());
  OpFoldResult offset = op.getOffset();
  // Only the sum of the base and the offset needs to be aligned.
  if (std::optional<int64_t> constant = getConstantIntValue(offset)) {
    place.bytes =
        exprs.get(Linear(place.bytes).add(exprs.getIndex(*constant), 1));
    offset = Builder(op).getIndexAttr(0);
  }
  place.array->mayBeShared |= op->hasAttr(sharedAttrName);
  if (place.array->name.empty())
    place.array->name = op.getName();
  const Expr *start = getAddress(place, type);
  views[op] = {start->variable,
               exprs.get(Code::Add, (*start)[0], toCells(offset)),
               llvm::map_to_vector(op.getStrides(), toCells)};
}

/// Whether `op` loads a vector so that only some of its lanes are replaced.
static bool isBlended(Operation *op) {
  return isa<LoadOp>(op) && getLanes(op->getResultTypes()[0]) &&
         llvm::any_of(op->getUsers(), llvm::IsaPred<LLVM::SelectOp>);
}

void Translator::translateLocal(LocalOp local) {
  View view{nullptr, exprs.getIndex(0)};
  int64_t size = 1;
  for (int64_t extent : llvm::reverse(local.getShape())) {
    view.strides.insert(view.strides.begin(), exprs.getIndex(size));
    size *= extent;
  }
  view.array = exprs.addVariable(
      {local.getName().str(), getScalar(local.getType().getElementType()),
       view.strides.empty() ? Variable::Plain : Variable::Array, size});
  view.array->isPrivate = true;
  // A compiler cannot tell that the edge of a register tile reads only what it
  // has written.
  constexpr int64_t maxTileCells = 512;
  view.array->startsAsZero =
      llvm::any_of(local->getUsers(), [&](Operation *user) {
        return isBlended(user) ||
               (size <= maxTileCells && isa<StoreOp>(user) &&
                isa<scf::IfOp>(user->getParentOp()) &&
                user->getParentOp()->getBlock() == local->getBlock());
      });
  append({Statement::Declare, exprs.getVariable(view.array)});
  views[local] = view;
}

template <typename Access>
const Expr *Translator::getElement(Access access, int64_t lanes) {
  View view = views.lookup(access.getView());
  if (view.array->kind == Variable::Plain)
    return exprs.getVariable(view.array);
  Linear index(view.offset);
  bool isAdjacent = lanes != 0;
  for (auto [subscript, stride] :
       llvm::zip_equal(access.getSubscripts(), view.strides)) {
    isAdjacent &= !getLanes(subscript.getType());
    const Expr *position = exprs.convert(get(subscript), Scalar::I64);
    if (stride->is(Code::Constant))
      index.add(position, stride->bits);
    else
      index.add(exprs.get(Code::Mul, position, stride), 1);
  }
  if (auto ahead =
          access->template getAttrOfType<IntegerAttr>(prefetchAttrName);
      ahead && isAdjacent)
    assign(nullptr, exprs.get(Code::Prefetch, Scalar::Void,
                              {exprs.getAddress(view.array, exprs.get(index)),
                               exprs.getIndex(ahead.getInt())}));
  if (isAdjacent)
    index.add(exprs.getLaneIndex(lanes), 1);
  return exprs.getElement(view.array, exprs.get(index));
}

void Translator::translateStore(StoreOp store) {
  using enum arith::AtomicRMWKind;
  int64_t lanes = getLanes(store.getValue().getType());
  const Expr *cell = getElement(store, lanes), *value = get(store.getValue());
  const Expr *mask = store.getMask() ? get(store.getMask()) : nullptr;
  std::optional<arith::AtomicRMWKind> kind = getAtomicKind(store);
  if (kind == minu || kind == maxu) {
    const Expr *isLess = exprs.get(Code::UnsignedLt, cell, value);
    value = kind == minu ? exprs.select(isLess, cell, value)
                         : exprs.select(isLess, value, cell);
  } else if (kind) {
    value = exprs.get(kind == andi                      ? Code::And
                      : kind == ori                     ? Code::Or
                      : kind == xori                    ? Code::Xor
                      : kind == mins || kind == minnumf ? Code::Min
                      : kind == maxs || kind == maxnumf ? Code::Max
                                                        : Code::Add,
                      cell, value);
  }
  append({.kind = Statement::Assign,
          .target = cell,
          .value = value,
          .lanes = lanes,
          .mask = mask,
          .sharing = kind ? Statement::Atomic : Statement::None});
}

void Translator::translateOffset(LLVM::GEPOp op) {
  Place place = getPlace(op.getBase());
  Linear bytes(place.bytes);
  Type type = LLVM::LLVMArrayType::get(op.getElemType(), 0);
  for (auto index : op.getIndices()) {
    auto constant = dyn_cast<IntegerAttr>(index);
    if (auto record = dyn_cast<LLVM::LLVMStructType>(type);
        record && Layout(record).isKnown) {
      bytes.constant += Layout::getFieldOffset(record, constant.getInt());
      type = record.getBody()[constant.getInt()];
      continue;
    }
    auto array = dyn_cast<LLVM::LLVMArrayType>(type);
    if (!array || !Layout(array).isKnown)
      return refuse(
          llvm::formatv("it has an array of the type {0}", op.getElemType()));
    type = array.getElementType();
    bytes.add(constant ? exprs.getIndex(constant.getInt())
                       : exprs.convert(get(cast<Value>(index)), Scalar::I64),
              Layout(type).bytes);
  }
  places[op] = {place.array, exprs.get(bytes)};
}

bool Translator::translateMemory(Operation *op) {
  auto isPlain = [&](auto access) {
    if (access.getOrdering() != LLVM::AtomicOrdering::not_atomic)
      refuse("it has an atomic access");
    else if (getLanes(access->getOperand(0).getType()) ||
             (access->getNumResults() && getLanes(access->getResultTypes()[0])))
      refuse("it has an access to a vector that is not through 'nu.view'");
    return !hasFailed;
  };
  bool isMemory = true;
  TypeSwitch<Operation *>(op)
      .Case([&](ViewOp view) { translateView(view); })
      .Case([&](LocalOp local) { translateLocal(local); })
      .Case([&](StoreOp store) { translateStore(store); })
      .Case([&](LLVM::GEPOp offset) { translateOffset(offset); })
      .Case([&](LLVM::AllocaOp alloca) { translateAlloca(alloca); })
      .Case([&](LoadOp load) {
        int64_t lanes = getLanes(load.getType());
        const Expr *cell = getElement(load, lanes);
        if (load.getMask())
          cell = exprs.get(Code::IfOrZero, cell->type,
                           {get(load.getMask()), cell});
        values[load] = {save(cell, lanes, getSourceName(load.getLoc()))};
      })
      .Case([&](LLVM::LoadOp load) {
        if (!isPlain(load))
          return;
        Parts parts;
        for (auto [offset, type] : Layout::listScalars(load.getType()))
          parts.push_back(getElement(getPlace(load.getAddr()), offset, type,
                                     load.getVolatile_()));
        if (getScalar(load.getType()) == Scalar::Address)
          return define(load, parts[0]);
        for (const Expr *&part : parts)
          part = save(part, 0, getSourceName(load.getLoc()));
        values[load] = parts;
      })
      .Case([&](LLVM::StoreOp store) {
        if (!isPlain(store))
          return;
        for (auto [scalar, part] :
             llvm::zip(Layout::listScalars(store.getValue().getType()),
                       getParts(store.getValue())))
          assign(getElement(getPlace(store.getAddr()), scalar.first,
                            scalar.second, store.getVolatile_()),
                 part);
      })
      .Case([&](LLVM::AddressOfOp address) {
        Operation *symbol = symbols.lookup(address.getGlobalName());
        if (auto global = dyn_cast<LLVM::GlobalOp>(symbol))
          places[address] = {getGlobal(global), exprs.getIndex(0)};
        else if (auto function = dyn_cast<LLVM::LLVMFuncOp>(symbol))
          define(address, exprs.getAddress(getFunction(function)));
        else
          refuse("'" + address.getGlobalName() + "' is an alias");
      })
      .Case<LLVM::MemcpyOp, LLVM::MemmoveOp, LLVM::MemsetOp>([&](Operation *) {
        const Expr *from = get(op->getOperand(1));
        assign(addTemporary(Scalar::Address, 0, ""),
               callLibrary(op->getName().getStringRef().rsplit('.').second,
                           Scalar::Address,
                           {get(op->getOperand(0)),
                            isInteger(from->type)
                                ? exprs.convert(from, Scalar::I32)
                                : from,
                            exprs.get(Code::ZeroExtend, Scalar::I64,
                                      get(op->getOperand(2)))}));
      })
      .Case([&](ScratchOp scratch) {
        // The size must be a multiple of the alignment, and should not be zero.
        const Expr *line = exprs.getIndex(64);
        const Expr *lines = exprs.get(
            Code::Add, exprs.get(Code::Div, get(scratch.getBytes()), line),
            exprs.getIndex(1));
        Variable *block = addPointer(
            callLibrary("aligned_alloc", Scalar::Address,
                        {line, exprs.get(Code::WrapMul, line, lines)}),
            findCellType(scratch), "");
        for (Operation *user : scratch->getUsers())
          if (auto view = dyn_cast<ViewOp>(user))
            block->name = (view.getName() + ".scratch").str();
        block->isApart = true;
        places[scratch] = {block, exprs.getIndex(0)};
      })
      .Case([&](ReleaseOp release) {
        assign(nullptr,
               callLibrary("free", Scalar::Void, get(release.getScratch())));
      })
      .Default([&](Operation *) { isMemory = false; });
  return isMemory;
}
