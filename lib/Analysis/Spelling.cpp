//===- Spelling.cpp - Values and elements as the user would write them ----===//

#include "Nu/Analysis/Spelling.h"

#include "Nu/Analysis/Model.h"
#include "Nu/Dialect/DeclaredStrides.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::nu;

namespace {

/// How tightly an operator binds.
enum class Binding : uint8_t { Bits, Sum, Product, Atom };

struct Operator {
  StringRef sign;
  Binding binding = Binding::Atom;
};

struct Text {
  std::string text;
  Binding binding = Binding::Atom;

  /// With brackets, if it binds less tightly than `needed`.
  std::string bracket(Binding needed) const {
    return binding < needed ? "(" + text + ")" : text;
  }
};

} // namespace

static Text spellValue(Value value, unsigned depth);
static std::string spellAccess(Operation *access, unsigned depth);

static Operator getOperator(Operation *op) {
  using namespace arith;
  return TypeSwitch<Operation *, Operator>(op)
      .Case([](AddIOp) { return Operator{"+", Binding::Sum}; })
      .Case([](SubIOp) { return Operator{"-", Binding::Sum}; })
      .Case([](MulIOp) { return Operator{"*", Binding::Product}; })
      .Case<DivSIOp, DivUIOp, FloorDivSIOp>(
          [](auto) { return Operator{"/", Binding::Product}; })
      .Case<RemSIOp, RemUIOp>(
          [](auto) { return Operator{"%", Binding::Product}; })
      .Case([](AndIOp) { return Operator{"&", Binding::Bits}; })
      .Case([](OrIOp) { return Operator{"|", Binding::Bits}; })
      .Case([](XOrIOp) { return Operator{"^", Binding::Bits}; })
      .Case([](ShLIOp) { return Operator{"<<", Binding::Bits}; })
      .Case<ShRSIOp, ShRUIOp>(
          [](auto) { return Operator{">>", Binding::Bits}; })
      .Case<MinSIOp, MinUIOp>([](auto) { return Operator{"min"}; })
      .Case<MaxSIOp, MaxUIOp>([](auto) { return Operator{"max"}; })
      .Default(Operator());
}

static Text add(const Text &left, const Text &right) {
  if (left.text.empty())
    return right;
  std::string term = right.bracket(Binding::Sum);
  return {left.bracket(Binding::Sum) +
              (term[0] == '-' ? " - " + term.substr(1) : " + " + term),
          Binding::Sum};
}

static Text spellOperation(Operation *op, unsigned depth) {
  if (isa<LoadOp>(op))
    return {spellAccess(op, depth)};
  if (isa<CastOpInterface>(op) && op->getNumOperands() == 1) {
    Text operand = spellValue(op->getOperand(0), depth);
    Type type = op->getResult(0).getType();
    if (!isa<arith::TruncIOp>(op) || type.getIntOrFloatBitWidth() > 16)
      return operand;
    return {llvm::formatv("({0}){1}", type, operand.bracket(Binding::Atom))};
  }
  auto [sign, binding] = getOperator(op);
  if (sign.empty())
    return {"?"};
  Text left = spellValue(op->getOperand(0), depth);
  Text right = spellValue(op->getOperand(1), depth);
  if (sign == "+")
    return add(left, right);
  if (binding == Binding::Atom)
    return {llvm::formatv("{0}({1}, {2})", sign, left.text, right.text)};
  return {llvm::formatv(
              "{0} {1} {2}",
              left.bracket(binding == Binding::Bits ? Binding::Atom : binding),
              sign,
              right.bracket(binding == Binding::Sum ? Binding::Product
                                                    : Binding::Atom)),
          binding};
}

static Text spellValue(Value value, unsigned depth) {
  // Shared operands would otherwise double the text at each level.
  constexpr unsigned maxDepth = 10;
  if (std::optional<int64_t> literal = getConstantIntValue(value))
    return {std::to_string(*literal)};
  if (auto index = dyn_cast<BlockArgument>(value))
    if (auto loop = dyn_cast_or_null<DoOp>(index.getOwner()->getParentOp()))
      return {loop.getLabel(index.getArgNumber()).str()};
  if (auto named = dyn_cast<NameLoc>(value.getLoc()))
    return {named.getName().str()};
  if (auto argument = dyn_cast<BlockArgument>(value);
      argument &&
      isa_and_nonnull<FunctionOpInterface>(argument.getOwner()->getParentOp()))
    return {llvm::formatv("arg{0}", argument.getArgNumber())};
  Operation *op = value.getDefiningOp();
  return op && depth < maxDepth ? spellOperation(op, depth + 1) : Text{"?"};
}

/// Subscripts with one stride are one dimension, and the view's constant offset
/// is spread over the dimensions.
static std::string spellViewed(ViewOp view, ArrayRef<Text> subscripts) {
  llvm::MapVector<void *, std::pair<int64_t, Text>> dimensions;
  for (auto [stride, subscript] :
       llvm::zip_equal(view.getStrides(), subscripts)) {
    auto &[bytes, text] = dimensions[stride.getOpaqueValue()];
    bytes = getConstantIntValue(stride).value_or(0);
    text = add(text, subscript);
  }
  int64_t offset = getConstantIntValue(view.getOffset()).value_or(0);
  std::string element = view.getName().str();
  for (auto &[bytes, text] : llvm::make_second_range(dimensions)) {
    if (bytes > 0 && offset / bytes != 0)
      text =
          add(text,
              {std::to_string(std::exchange(offset, offset % bytes) / bytes)});
    element += "[" + text.text + "]";
  }
  // What is left chooses a column, unless the name has chosen a field.
  bool isScalar = llvm::all_of(view.getBase().getUsers(), [&](Operation *user) {
    return user == view || !isa<ViewOp>(user);
  });
  if ((offset != 0 || (dimensions.empty() && !isScalar)) &&
      !view.getName().contains('.'))
    element += llvm::formatv(
        "[{0}]", offset / getBytes(view.getType().getElementType()));
  return element;
}

/// The front end raises a Fortran element as a sum of products. The extents in
/// a product, and its constant factor, tell which subscript it belongs to.
static std::string spellFortran(ViewOp view, ValueRange products,
                                ArrayRef<int64_t> lowerBounds, unsigned depth) {
  ArrayRef<int64_t> declared =
      view->getAttrOfType<DenseI64ArrayAttr>(declaredStridesAttrName);
  if (declared.empty())
    return (view.getName() + (products.empty() ? "" : "(?)")).str();
  SmallVector<Text> texts(lowerBounds.size());
  SmallVector<int64_t> constants(lowerBounds);
  int64_t offset = getConstantIntValue(view.getOffset()).value_or(0);
  for (auto [dimension, stride] : llvm::enumerate(declared)) {
    int64_t steps = dimension + 1 < declared.size()
                        ? llvm::divideFloorSigned(offset + stride / 2, stride)
                        : llvm::divideFloorSigned(offset, stride);
    constants[declared.size() - 1 - dimension] += steps;
    offset -= steps * stride;
  }
  for (auto [product, bytes] :
       llvm::zip_equal(products, view.getStaticStrides())) {
    SmallVector<Text> factors;
    size_t extents = 0;
    for (Value rest = product; rest;) {
      auto pair = rest.getDefiningOp<arith::MulIOp>();
      Value factor = pair ? pair.getLhs() : rest;
      rest = pair ? pair.getRhs() : nullptr;
      if (isExtent(factor))
        ++extents;
      else
        factors.push_back(spellValue(factor, depth));
    }
    const auto *stride = llvm::find_if(
        declared, [&](int64_t size) { return bytes % size == 0; });
    size_t dimension = declared.end() - stride - 1 + extents;
    if (stride == declared.end() || dimension >= texts.size())
      return (view.getName() + "(?)").str();
    int64_t times = bytes / *stride;
    if (factors.empty()) {
      constants[dimension] += times;
      continue;
    }
    Text term =
        times == 1 ? factors.pop_back_val() : Text{std::to_string(times)};
    for (const Text &factor : factors)
      term = {term.bracket(Binding::Product) + " * " +
                  factor.bracket(Binding::Product),
              Binding::Product};
    texts[dimension] = add(texts[dimension], term);
  }
  SmallVector<std::string> subscripts;
  for (auto [text, constant] : llvm::zip_equal(texts, constants))
    subscripts.push_back(constant == 0 && !text.text.empty()
                             ? text.text
                             : add(text, {std::to_string(constant)}).text);
  return spellFortranElement(view.getName(), subscripts);
}

static std::string spellAccess(Operation *access, unsigned depth) {
  auto load = dyn_cast<LoadOp>(access);
  Value view = load ? load.getView() : cast<StoreOp>(access).getView();
  ValueRange values =
      load ? load.getSubscripts() : cast<StoreOp>(access).getSubscripts();
  if (auto lowerBounds = findLowerBounds(access))
    return spellFortran(view.getDefiningOp<ViewOp>(), values, *lowerBounds,
                        depth);
  SmallVector<Text> subscripts;
  for (Value subscript : values)
    subscripts.push_back(spellValue(subscript, depth));
  if (auto viewed = view.getDefiningOp<ViewOp>())
    return spellViewed(viewed, subscripts);
  auto local = view.getDefiningOp<LocalOp>();
  std::string element = local ? local.getName().str() : "?";
  for (const Text &subscript : subscripts)
    element += "[" + subscript.text + "]";
  return element;
}

std::string nu::spell(Value value) {
  return spellValue(value, 0).bracket(Binding::Atom);
}

std::string nu::spellElement(Operation *access) {
  return spellAccess(access, 0);
}

std::optional<ArrayRef<int64_t>> nu::findLowerBounds(Operation *access) {
  if (!isa_and_present<LoadOp, StoreOp>(access))
    return std::nullopt;
  auto load = dyn_cast<LoadOp>(access);
  Value view = load ? load.getView() : cast<StoreOp>(access).getView();
  auto viewed = view.getDefiningOp<ViewOp>();
  if (auto bounds =
          viewed ? viewed->getAttrOfType<DenseI64ArrayAttr>(lowerBoundsAttrName)
                 : nullptr)
    return bounds.asArrayRef();
  return std::nullopt;
}

bool nu::isExtent(Value value) {
  auto argument = dyn_cast_or_null<BlockArgument>(value);
  auto function =
      argument && argument.getOwner()->isEntryBlock()
          ? dyn_cast<FunctionOpInterface>(argument.getOwner()->getParentOp())
          : nullptr;
  return function &&
         function.getArgAttr(argument.getArgNumber(), extentAttrName);
}

std::string nu::spellFortranElement(StringRef array,
                                    ArrayRef<std::string> subscripts) {
  if (subscripts.empty())
    return array.str();
  return (array + "(" + llvm::join(subscripts, ", ") + ")").str();
}
