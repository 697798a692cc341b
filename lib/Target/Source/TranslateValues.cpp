//===- TranslateValues.cpp - Temporaries, constants and records -----------===//

#include "Translator.h"

#include "Nu/Dialect/GuardOps.h"
#include "Nu/Target/Identifiers.h"

#include "mlir/Dialect/UB/IR/UBOps.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::nu;
using namespace mlir::nu::source;

/// A record that is a value has a variable for each scalar.
constexpr int64_t maxParts = 1 << 14;

Scalar source::getScalar(Type type) {
  if (auto vector = dyn_cast<VectorType>(type))
    return vector.getRank() == 1 && !vector.isScalable() &&
                   vector.getElementType().isIntOrIndexOrFloat()
               ? getScalar(vector.getElementType())
               : Scalar::Void;
  if (isa<LLVM::LLVMPointerType>(type))
    return Scalar::Address;
  if (type.isF32() || type.isF64())
    return type.isF32() ? Scalar::F32 : Scalar::F64;
  if (type.isInteger(1))
    return Scalar::Bool;
  for (int64_t bytes : {1, 2, 4, 8})
    if (type.isInteger(8 * bytes) || (type.isIndex() && bytes == 8))
      return getIntegerType(bytes);
  return Scalar::Void;
}

int64_t source::getLanes(Type type) {
  auto vector = dyn_cast<VectorType>(type);
  return vector ? vector.getNumElements() : 0;
}

static bool isRecord(Type type) {
  return isa<LLVM::LLVMStructType, LLVM::LLVMArrayType>(type);
}

void Translator::refuse(const Twine &reason) {
  if (std::exchange(hasFailed, true))
    return;
  Operation *place = current;
  while (place->getParentOp() && !hasLine(place))
    place = place->getParentOp();
  emitError(place->getLoc(), "cannot write this as source: " + reason);
}

Statement &Translator::append(Statement statement) {
  statement.isGuarded = isGuarded;
  return statements->emplace_back(std::move(statement));
}

void Translator::assign(const Expr *target, const Expr *value, int64_t lanes) {
  append({Statement::Assign, target, value, lanes});
}

/// A place for a value, with a cell for each lane.
const Expr *Translator::addTemporary(Scalar type, int64_t lanes,
                                     StringRef name) {
  if (lanes == 0)
    return exprs.getVariable(exprs.addVariable({name.str(), type}));
  Variable *array =
      exprs.addVariable({name.str(), type, Variable::Array, lanes});
  array->isPrivate = true;
  return exprs.getElement(array, exprs.getLaneIndex(lanes));
}

/// The value that `expr` has now.
const Expr *Translator::save(const Expr *expr, int64_t lanes, StringRef name) {
  const Expr *place =
      lanes ? addTemporary(expr->type, lanes, name)
            : exprs.getVariable(exprs.addVariable({.name = name.str(),
                                                   .type = expr->type,
                                                   .range = expr->range}));
  place->variable->definition = expr;
  assign(place, expr, lanes);
  return place;
}

/// Whether `expr` is better repeated than named.
static bool isTrivial(const Expr *expr, int64_t lanes) {
  constexpr unsigned maxSize = 16;
  if (expr->is(Code::Constant) || expr->is(Code::Variable) ||
      expr->is(Code::FunctionAddress))
    return true;
  if (expr->is(Code::Element))
    return expr->variable->isPrivate;
  // What follows from the number of the lane alone needs no array.
  bool isCheap =
      lanes ? !expr->contains([](const Expr *part) {
        return part->is(Code::Element) || part->is(Code::Call) ||
               part->is(Code::IfOrZero) || part->is(Code::Div) ||
               isReal(part->type);
      })
      : expr->type == Scalar::I64
          ? expr->is(Code::Add) || expr->is(Code::Sub) || expr->is(Code::Neg) ||
                (expr->is(Code::Mul) && (*expr)[0]->is(Code::Constant)) ||
                (expr->is(Code::Convert) && isInteger((*expr)[0]->type))
          : expr->is(Code::AddressOf);
  return isCheap && expr->size <= maxSize;
}

/// A short way to write `expr`, which depends on no memory that may change.
const Expr *Translator::simplify(const Expr *expr, int64_t lanes,
                                 StringRef name) {
  if (isTrivial(expr, lanes))
    return expr;
  if (const Expr *saved = known.lookup({expr, lanes}))
    return saved;
  const Expr *saved = save(expr, lanes, name);
  known.insert({expr, lanes}, saved);
  return saved;
}

void Translator::define(Value value, const Expr *expr) {
  if (expr->type == Scalar::Address && !expr->is(Code::AddressOf) &&
      !expr->is(Code::Constant) && !expr->is(Code::FunctionAddress)) {
    Variable *pointer =
        addPointer(expr, findCellType(value), getSourceName(value.getLoc()));
    expr = exprs.getAddress(pointer, exprs.getIndex(0));
  }
  // A value that the user has named keeps its name.
  StringRef name = getSourceName(value.getLoc());
  int64_t lanes = getLanes(value.getType());
  expr = !name.empty() && !lanes && expr->size > 2 && !expr->is(Code::AddressOf)
             ? save(expr, 0, name)
             : simplify(expr, lanes, name);
  values[value] = {expr};
}

Parts Translator::getParts(Value value) {
  if (auto parts = values.find(value); parts != values.end())
    return parts->second;
  if (auto place = places.find(value); place != places.end())
    return {getAddress(place->second)};
  refuse(llvm::formatv("it has a value of the type {0}", value.getType()));
  return {exprs.getIndex(0)};
}

const Expr *Translator::get(Value value) {
  Parts parts = getParts(value);
  return parts.size() == 1 ? parts[0] : gather(parts);
}

Parts Translator::getConstant(Attribute attribute, Type type) {
  Parts parts;
  auto add = [&](Type element, const APInt &bits) {
    parts.push_back(exprs.getConstant(getScalar(element), bits.getSExtValue()));
  };
  if (!attribute && isRecord(type)) {
    for (auto [offset, scalar] : Layout::listScalars(type))
      parts.push_back(exprs.getConstant(scalar, 0));
  } else if (!attribute) {
    add(type, APInt(64, 0));
  } else if (auto integer = dyn_cast<IntegerAttr>(attribute)) {
    add(type, integer.getValue());
  } else if (auto real = dyn_cast<FloatAttr>(attribute)) {
    add(type, real.getValue().bitcastToAPInt());
  } else if (auto text = dyn_cast<StringAttr>(attribute)) {
    for (char letter : text.getValue())
      parts.push_back(exprs.getConstant(Scalar::I8, letter));
  } else if (auto dense = dyn_cast<DenseElementsAttr>(attribute)) {
    for (Attribute element : dense.getValues<Attribute>())
      parts.append(getConstant(element, dense.getElementType()));
    if (const Expr *ramp = getLanes(type) ? findRamp(parts) : nullptr)
      parts = {ramp};
  } else {
    refuse("it has a constant of an unusual kind");
    return getConstant(nullptr, type);
  }
  return parts;
}

void Translator::bind(ValueRange names, ValueRange sources) {
  for (auto [name, from] : llvm::zip_equal(names, sources)) {
    values.erase(name);
    places.erase(name);
    if (auto place = places.find(from); place != places.end())
      places.insert_or_assign(name, Place(place->second));
    else
      values.insert_or_assign(name, getParts(from));
  }
}

/// Gives each value variables that several statements may assign.
void Translator::declare(ValueRange variables) {
  for (Value value : variables) {
    StringRef name = getSourceName(value.getLoc());
    Scalar type = getScalar(value.getType());
    Parts parts;
    if (isRecord(value.getType()))
      for (auto [offset, scalar] : Layout::listScalars(value.getType()))
        parts.push_back(addTemporary(scalar, 0, name));
    else if (type == Scalar::Void)
      refuse(llvm::formatv("control flow carries a {0}", value.getType()));
    else if (type == Scalar::Address)
      parts = {
          exprs.getAddress(exprs.addVariable({name.str(), findCellType(value),
                                              Variable::Pointer}),
                           exprs.getIndex(0))};
    else
      parts = {addTemporary(type, getLanes(value.getType()), name)};
    values[value] = parts;
  }
}

/// Assigns them all at once, since one may be the source of another.
void Translator::assignAll(ValueRange variables, ValueRange sources) {
  Statements copies;
  for (auto [variable, from] : llvm::zip_equal(variables, sources)) {
    int64_t lanes = getLanes(variable.getType());
    Parts parts = lanes ? Parts{get(from)} : getParts(from);
    for (auto [target, value] : llvm::zip(getParts(variable), parts))
      if (target != value)
        copies.push_back(
            {Statement::Assign,
             target->is(Code::AddressOf) ? exprs.getVariable(target->variable)
                                         : target,
             value->is(Code::Constant) ? value : save(value, lanes), lanes});
  }
  for (Statement &copy : copies)
    append(std::move(copy));
}

/// Which of a record's scalars belong to the member at `position`.
static std::pair<int64_t, int64_t> findMember(Type type,
                                              ArrayRef<int64_t> position) {
  int64_t first = 0;
  for (int64_t index : position) {
    if (auto array = dyn_cast<LLVM::LLVMArrayType>(type)) {
      type = array.getElementType();
      first += index * Layout(type).scalars;
      continue;
    }
    ArrayRef<Type> fields = cast<LLVM::LLVMStructType>(type).getBody();
    for (Type field : fields.take_front(index))
      first += Layout(field).scalars;
    type = fields[index];
  }
  return {first, Layout(type).scalars};
}

bool Translator::translateValue(Operation *op) {
  std::optional<Parts> parts =
      TypeSwitch<Operation *, std::optional<Parts>>(op)
          .Case([&](LLVM::ConstantOp constant) {
            return getConstant(constant.getValue(), constant.getType());
          })
          .Case<LLVM::ZeroOp, LLVM::UndefOp, LLVM::PoisonOp, ub::PoisonOp>(
              [&](Operation *) {
                return getConstant(nullptr, op->getResultTypes()[0]);
              })
          .Case<LLVM::FreezeOp, LLVM::ExpectOp, UnrealizedConversionCastOp>(
              [&](Operation *) { return getParts(op->getOperand(0)); })
          .Case([&](LLVM::ExtractValueOp extract) {
            auto [first, count] = findMember(extract.getContainer().getType(),
                                             extract.getPosition());
            return Parts(
                ArrayRef(getParts(extract.getContainer())).slice(first, count));
          })
          .Case([&](LLVM::InsertValueOp insert) {
            Parts record = getParts(insert.getContainer());
            llvm::copy(
                getParts(insert.getValue()),
                record.begin() +
                    findMember(insert.getType(), insert.getPosition()).first);
            return record;
          })
          .Default(std::nullopt);
  if (parts)
    values[op->getResult(0)] = *parts;
  return parts.has_value();
}

static bool canTranslate(Type type) {
  if (!isRecord(type))
    return getScalar(type) != Scalar::Void || isa<ViewType>(type);
  Layout layout(type);
  return layout.isKnown && layout.scalars <= maxParts;
}

void Translator::translate(Operation *op) {
  if (hasFailed)
    return;
  llvm::SaveAndRestore position(current, op);
  if (isa<RequireOp, AssumeOp, CutOp, CountFallbackOp, ExplainFallbackOp,
          LLVM::AssumeOp, LLVM::LifetimeStartOp, LLVM::LifetimeEndOp,
          LLVM::NoAliasScopeDeclOp, LLVM::Prefetch, LLVM::StackRestoreOp,
          LLVM::StackSaveOp, LLVM::InvariantEndOp, LLVM::InvariantStartOp,
          LLVM::DbgValueOp, LLVM::DbgDeclareOp>(op))
    return;
  if (isa<LLVM::InlineAsmOp>(op))
    return refuse("it has assembly");
  if (translatePointerLanes(op))
    return;
  if (const Expr *product = translateWideProduct(op))
    return define(op->getResult(0), product);
  // These belong to such a product, or are refused where they are used.
  if (op->getNumResults() == 1 && isPure(op) && !op->getNumRegions() &&
      op->getResult(0).getType().isInteger(128))
    return;
  for (Type type : op->getResultTypes())
    if (!canTranslate(type))
      return refuse(llvm::formatv("it has a value of the type {0}", type));
  for (Value operand : op->getOperands())
    if (!values.contains(operand) && !places.contains(operand) &&
        !views.contains(operand) && !picks.contains(operand))
      return refuse(
          llvm::formatv("it has a value of the type {0}", operand.getType()));

  if (auto call = dyn_cast<LLVM::CallOp>(op))
    return translateCall(call);
  if (!translateValue(op) && !translateControlFlow(op) &&
      !translateMemory(op) && !translateLanes(op) && !translateElementwise(op))
    refuse("it has the operation '" + op->getName().getStringRef() + "'");
}
