//===- TranslateGlobals.cpp - Global variables and their first values -----===//

#include "Translator.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::nu;
using namespace mlir::nu::source;
using LLVM::Linkage;

void Translator::addScalars(Contents &contents, int64_t start, Type type,
                            ArrayRef<const Expr *> scalars) {
  for (auto [place, scalar] : llvm::zip(Layout::listScalars(type), scalars))
    if (!scalar->isConstant(0))
      contents[start + place.first] = scalar;
}

/// Translates what `value`, in an initializer, is made from.
void Translator::evaluate(Value value) {
  if (values.contains(value) || places.contains(value))
    return;
  for (Value operand : value.getDefiningOp()->getOperands())
    evaluate(operand);
  translate(value.getDefiningOp());
}

/// The offset of the member at `position`.
static int64_t findOffset(Type type, ArrayRef<int64_t> position) {
  int64_t offset = 0;
  for (int64_t index : position) {
    if (auto record = dyn_cast<LLVM::LLVMStructType>(type)) {
      offset += Layout::getFieldOffset(record, index);
      type = record.getBody()[index];
    } else {
      type = cast<LLVM::LLVMArrayType>(type).getElementType();
      offset += index * Layout(type).bytes;
    }
  }
  return offset;
}

/// Puts `value` at the offset `start`. Zeros cost nothing, however many.
void Translator::addValue(Contents &contents, int64_t start, Value value) {
  contents.erase(contents.lower_bound(start),
                 contents.lower_bound(start + Layout(value.getType()).bytes));
  SmallVector<LLVM::InsertValueOp> inserts;
  while (auto insert = value.getDefiningOp<LLVM::InsertValueOp>())
    value = inserts.emplace_back(insert).getContainer();
  // An address is the same in a field for integers, where flang puts some.
  if (value.getDefiningOp<LLVM::PtrToIntOp>() && value.getType().isInteger(64))
    value = value.getDefiningOp()->getOperand(0);

  if (auto constant = value.getDefiningOp<LLVM::ConstantOp>()) {
    addAttribute(contents, start, constant.getValue(), value.getType());
  } else if (!isa<LLVM::ZeroOp, LLVM::UndefOp, LLVM::PoisonOp>(
                 value.getDefiningOp())) {
    evaluate(value);
    auto place = places.find(value);
    if (place == places.end())
      addScalars(contents, start, value.getType(), getParts(value));
    else
      contents[start] = getFixedAddress(place->second);
  }
  for (LLVM::InsertValueOp insert : llvm::reverse(inserts))
    addValue(contents,
             start + findOffset(insert.getType(), insert.getPosition()),
             insert.getValue());
}

void Translator::addAttribute(Contents &contents, int64_t start,
                              Attribute value, Type type) {
  auto dense = dyn_cast<SplatElementsAttr>(value);
  if (!isa<LLVM::ZeroAttr, LLVM::UndefAttr>(value) &&
      !(dense &&
        llvm::all_of(dense.getRawData(), [](char byte) { return byte == 0; })))
    addScalars(contents, start, type, getConstant(value, type));
}

/// An address that needs no statement, even if it lies inside a cell.
const Expr *Translator::getFixedAddress(Place place) {
  if (Linear(place.bytes).divide(getBytes(place.array->type)))
    return getAddress(place);
  return exprs.get(
      Code::Displace, Scalar::Address,
      {exprs.getAddress(place.array, exprs.getIndex(0)), place.bytes});
}

Translator::Contents Translator::getContents(LLVM::GlobalOp op) {
  Contents contents;
  if (Attribute value = op.getValueOrNull())
    addAttribute(contents, 0, value, op.getType());
  else if (!collect([&] {
              addValue(contents, 0,
                       op.getInitializerBlock()->back().getOperand(0));
            }).empty())
    refuse("the first value of '" + getName(op) + "' has to be computed");
  return contents;
}

/// Packs scalars of any types into the first cells of `array`.
Parts Translator::packCells(const Contents &contents, const Variable &array) {
  if (contents.empty())
    return {};
  int64_t size = getBytes(array.type);
  auto [lastOffset, last] = *contents.rbegin();
  Parts cells(llvm::divideCeil(lastOffset + getBytes(last->type), size),
              exprs.getConstant(array.type, 0));
  for (auto [offset, scalar] : contents) {
    if (scalar->type == array.type && offset % size == 0) {
      cells[offset / size] = scalar;
      continue;
    }
    if (!scalar->is(Code::Constant))
      refuse("'" + array.name + "' holds a misaligned address");
    for (int64_t byte = 0; byte < getBytes(scalar->type); ++byte) {
      int64_t at = offset + byte;
      const Expr *&cell = cells[at / size];
      cell = exprs.getConstant(
          array.type, cell->bits | Wide{(scalar->bits >> 8 * byte) & 0xff}
                                       << 8 * (at % size));
    }
  }
  while (cells.back()->isConstant(0))
    cells.pop_back();
  return cells;
}

/// Whether the definition of such a variable may have more cells than `type`.
static bool isOpenEnded(Type type) {
  if (auto record = dyn_cast<LLVM::LLVMStructType>(type))
    return record.getBody().empty() || isOpenEnded(record.getBody().back());
  auto array = dyn_cast<LLVM::LLVMArrayType>(type);
  return array && array.getNumElements() == 0;
}

/// Whether `module` is a main program that needs no other Fortran.
static bool isWholeFortranProgram(ModuleOp module) {
  auto isForeign = [](LLVM::LLVMFuncOp function) {
    return function.isExternal() && (function.getName().starts_with("_Q") ||
                                     function.getName().ends_with("_"));
  };
  return module.lookupSymbol("_QQmain") &&
         llvm::none_of(module.getOps<LLVM::LLVMFuncOp>(), isForeign);
}

/// Whether other files may have `op` too, and all must agree on its address.
bool Translator::needsOneAddress(LLVM::GlobalOp op) {
  if (op.getLinkage() != Linkage::LinkonceODR ||
      op.getUnnamedAddr() == LLVM::UnnamedAddr::Global)
    return false;
  StringRef name = op.getSymName();
  if (language == Language::C)
    return describesType(op) || exposure.find(op);
  // C++ compares types by their names. Flang compares the addresses of their
  // descriptions, but only a type of a module can be named in another file.
  if (name.starts_with("_ZTI") || name.starts_with("_ZTS"))
    return false;
  if (describesType(op) &&
      (!name.starts_with("_QM") || name.starts_with("_QM__fortran") ||
       !(name.contains("EXdtX") || name.contains("E.dt.")) ||
       isWholeFortranProgram(module)))
    return false;
  return exposure.find(op);
}

void Translator::refuseSecondAddress(Operation *symbol, const Twine &name) {
  llvm::SaveAndRestore place(current);
  if (Operation *use = exposure.find(symbol); use && hasLine(use))
    current = use;
  refuse("all files must share " + name +
         ", since its address may be compared; only --emit=c can say so");
}

/// Says how the linker is to treat `global`.
void Translator::chooseLinkage(LLVM::GlobalOp op, Global &global) {
  Linkage linkage = op.getLinkage();
  bool isFortran = language == Language::Fortran;
  bool isMerged = needsOneAddress(op);
  bool isOwn = global.isDefined && !isMerged &&
               (isLocal(linkage) || (isFortran && describesType(op)));
  global.linkName = isOwn ? "" : op.getSymName().str();
  global.isMerged = isMerged || linkage == Linkage::WeakODR;
  global.isCommon = linkage == Linkage::Common;
  if (op.getThreadLocal_() || isWeak(linkage) ||
      (linkage == Linkage::LinkonceODR && !op.getConstant()))
    refuse("'" + getName(op) + "' is weak, inline or local to a thread");
  else if (isMerged && isFortran && describesType(op))
    refuseSecondAddress(op, "the type '" + op.getSymName().rsplit('X').second +
                                "'");
  else if (isMerged && isFortran)
    refuseSecondAddress(op, "'" + getName(op) + "'");
}

Variable *Translator::getGlobal(LLVM::GlobalOp op) {
  if (Variable *known = globals.lookup(op))
    return known;
  Layout layout(op.getType());
  Block *initializer = op.getInitializerBlock();
  bool isDefined = (op.getValueOrNull() || initializer) &&
                   op.getLinkage() != Linkage::AvailableExternally;
  int64_t alignment = op.getAlignment().value_or(layout.alignment);
  Scalar cells = layout.isKnown ? layout.getCellType() : Scalar::I8;
  if (layout.isKnown && alignment >= 8 && initializer &&
      !initializer->getOps<LLVM::AddressOfOp>().empty())
    cells = Scalar::Address;
  Variable *variable = globals[op] = exprs.addVariable(
      {getName(op), cells, Variable::Array,
       llvm::divideCeilSigned(layout.bytes, getBytes(cells))});
  variable->isApart = variable->isDeclared = true;
  Global &global = program.allGlobals.emplace_back(
      Global{{"", op.getLoc(), isDefined}, variable});
  global.isConstant = op.getConstant();
  if (!layout.isKnown)
    refuse(
        llvm::formatv("'{0}' has the type {1}", variable->name, op.getType()));
  chooseLinkage(op, global);
  if (!isDefined && isOpenEnded(op.getType()))
    variable->size = 0;
  if (hasFailed || !isDefined)
    return variable;

  variable->size = std::max<int64_t>(variable->size, 1);
  align(*variable, alignment, op);
  Contents contents = getContents(op);
  // No constant expression of C gives a NaN with a sign or a payload.
  if (language == Language::C && isReal(variable->type) &&
      llvm::any_of(llvm::make_second_range(contents),
                   std::mem_fn(&Expr::isUnusualNaN)))
    variable->type = getIntegerType(getBytes(variable->type));
  global.contents = packCells(contents, *variable);
  return variable;
}
