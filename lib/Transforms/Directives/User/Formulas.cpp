//===- Formulas.cpp - Expressions as rules see them -----------------------===//

#include "Formulas.h"

#include "Nu/Dialect/NuOps.h"

using namespace mlir;
using namespace mlir::nu;

/// What lies deeper in an expression is a leaf.
constexpr unsigned maxHeight = 200;

namespace {
/// The operations that an operator or function stands for.
struct Meaning {
  StringLiteral spelling;
  size_t operandCount;
  StringLiteral onReals, onIntegers = "";
  /// For comparisons.
  arith::CmpFPredicate realTest = {};
  arith::CmpIPredicate integerTest = {};

  bool isComparison() const { return onReals == "arith.cmpf"; }
};
} // namespace

using RealTest = arith::CmpFPredicate;
using IntegerTest = arith::CmpIPredicate;

static constexpr Meaning meanings[] = {
    {"+", 2, "arith.addf", "arith.addi"},
    {"-", 2, "arith.subf", "arith.subi"},
    {"*", 2, "arith.mulf", "arith.muli"},
    {"/", 2, "arith.divf", "arith.divsi"},
    {"%", 2, "", "arith.remsi"},
    {"-", 1, "arith.negf"},
    {"&", 2, "", "arith.andi"},
    {"|", 2, "", "arith.ori"},
    {"^", 2, "", "arith.xori"},
    {"<<", 2, "", "arith.shli"},
    {">>", 2, "", "arith.shrsi"},
    {"==", 2, "arith.cmpf", "arith.cmpi", RealTest::OEQ, IntegerTest::eq},
    {"!=", 2, "arith.cmpf", "arith.cmpi", RealTest::UNE, IntegerTest::ne},
    {"<", 2, "arith.cmpf", "arith.cmpi", RealTest::OLT, IntegerTest::slt},
    {"<=", 2, "arith.cmpf", "arith.cmpi", RealTest::OLE, IntegerTest::sle},
    {">", 2, "arith.cmpf", "arith.cmpi", RealTest::OGT, IntegerTest::sgt},
    {">=", 2, "arith.cmpf", "arith.cmpi", RealTest::OGE, IntegerTest::sge},
    {"?", 3, "arith.select", "arith.select"},
    {"abs", 1, "math.absf", "math.absi"},
    {"min", 2, "arith.minnumf", "arith.minsi"},
    {"max", 2, "arith.maxnumf", "arith.maxsi"},
    {"ceil", 1, "math.ceil"},
    {"cos", 1, "math.cos"},
    {"exp", 1, "math.exp"},
    {"floor", 1, "math.floor"},
    {"log", 1, "math.log"},
    {"pow", 2, "math.powf"},
    {"sin", 1, "math.sin"},
    {"sqrt", 1, "math.sqrt"},
    {"tan", 1, "math.tan"},
    {"tanh", 1, "math.tanh"},
};

static const Meaning *findMeaning(StringRef spelling, size_t operandCount) {
  const Meaning *found = llvm::find_if(meanings, [&](const Meaning &meaning) {
    return meaning.spelling == spelling && meaning.operandCount == operandCount;
  });
  return found == std::end(meanings) ? nullptr : found;
}

static StringRef getName(const Meaning &meaning, Type type) {
  return isa<FloatType>(type) ? meaning.onReals : meaning.onIntegers;
}

static StringRef getSpelling(Operation *op) {
  if (auto call = dyn_cast<LibmOp>(op)) {
    StringRef callee = call.getCallee();
    if (call.getType().isF32())
      callee.consume_back("f");
    return callee;
  }
  auto realTest = dyn_cast<arith::CmpFOp>(op);
  auto integerTest = dyn_cast<arith::CmpIOp>(op);
  for (const Meaning &meaning : meanings)
    if (llvm::is_contained({meaning.onReals, meaning.onIntegers},
                           op->getName().getStringRef()) &&
        (!realTest || realTest.getPredicate() == meaning.realTest) &&
        (!integerTest || integerTest.getPredicate() == meaning.integerTest))
      return meaning.spelling;
  return isa_and_present<math::MathDialect>(op->getDialect())
             ? op->getName().stripDialect()
             : "";
}

static Operation *create(OpBuilder &builder, Location loc,
                         const Meaning &meaning, ValueRange operands) {
  Type type = operands.back().getType();
  if (!meaning.isComparison())
    return builder.create(loc, builder.getStringAttr(getName(meaning, type)),
                          operands, type);
  if (isa<FloatType>(type))
    return arith::CmpFOp::create(builder, loc, meaning.realTest, operands[0],
                                 operands[1]);
  return arith::CmpIOp::create(builder, loc, meaning.integerTest, operands[0],
                               operands[1]);
}

bool Formulas::isKnown(StringRef spelling, size_t operandCount) {
  return findMeaning(spelling, operandCount);
}

const Formula *Formulas::add(Formula formula) {
  for (const Formula *operand : formula.operands)
    formula.height = std::max(formula.height, operand->height + 1);
  return &formulas.emplace_back(std::move(formula));
}

/// Rules see a multiply-add as it was written, whether or not the host has one.
const Formula *Formulas::liftFused(Operation *op,
                                   ArrayRef<const Formula *> operands) {
  Type type = op->getResult(0).getType();
  auto findNegated = [](const Formula *formula) {
    return formula->spelling == "-" && formula->operands.size() == 1
               ? formula->operands[0]
               : nullptr;
  };
  auto getProduct = [&](const Formula *factor) {
    return add({"*", type, {factor, operands[1]}});
  };
  Formula sum{
      "+", type, {getProduct(operands[0]), operands[2]}, op->getResult(0),
      {},  op};
  if (const Formula *subtrahend = findNegated(operands[2])) {
    sum.spelling = "-";
    sum.operands[1] = subtrahend;
  } else if (const Formula *factor = findNegated(operands[0])) {
    sum.spelling = "-";
    sum.operands = {operands[2], getProduct(factor)};
  }
  return add(sum);
}

const Formula *Formulas::lift(Value value, unsigned depth) {
  if (const Formula *known = lifted.lookup(value))
    return known;
  Formula formula{"", value.getType(), {}, value};
  Operation *op = value.getDefiningOp();
  auto isNumber = [](Type type) { return type.isIntOrIndexOrFloat(); };
  bool isLeaf =
      !op || matchPattern(value, m_Constant(&formula.constant)) ||
      depth == maxHeight || op->getNumResults() != 1 || op->getNumRegions() ||
      !isNumber(value.getType()) ||
      !llvm::all_of(op->getOperandTypes(), isNumber) ||
      !(isa<LibmOp>(op) ? scope->isAncestor(op) : isMemoryEffectFree(op));
  SmallVector<const Formula *> operands;
  if (!isLeaf)
    for (Value operand : op->getOperands())
      isLeaf |=
          operands.emplace_back(lift(operand, depth + 1))->height >= maxHeight;
  if (op && scope->isAncestor(op) && (!isLeaf || isa<LoadOp>(op)))
    liftedOps.push_back(op);
  if (!isLeaf)
    formula = {
        getSpelling(op), formula.type, {operands.begin(), operands.end()},
        value,           {},           op};
  const Formula *result =
      !isLeaf && isa<math::FmaOp>(op) ? liftFused(op, operands) : add(formula);
  return lifted[value] = result;
}

const Formula *Formulas::getNumber(StringRef text, Type type) {
  Formula number{"", type};
  if (auto real = dyn_cast<FloatType>(type)) {
    number.constant =
        FloatAttr::get(type, APFloat(real.getFloatSemantics(), text));
  } else if (int64_t integer = 0;
             type.isIntOrIndex() && !text.getAsInteger(10, integer)) {
    unsigned width = type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
    if (llvm::isIntN(width, integer) || llvm::isUIntN(width, integer))
      number.constant =
          IntegerAttr::get(type, APInt(64, integer).sextOrTrunc(width));
  }
  return number.constant ? add(number) : nullptr;
}

const Formula *Formulas::getOperation(StringRef spelling,
                                      ArrayRef<const Formula *> operands) {
  const Meaning &meaning = *findMeaning(spelling, operands.size());
  Type type = operands.back()->type;
  if (spelling == "-" && operands.size() == 1 && type.isIntOrIndex())
    return getOperation("-", {getNumber("0", type), operands[0]});
  bool isChoice = spelling == "?";
  if (getName(meaning, type).empty() ||
      (isChoice && !operands[0]->type.isInteger(1)) ||
      operands[isChoice]->type != type)
    return nullptr;
  OpBuilder builder(type.getContext());
  Formula formula{meaning.spelling,
                  meaning.isComparison() ? builder.getI1Type() : type,
                  {operands.begin(), operands.end()}};
  if (!llvm::all_of(operands, [](const Formula *own) { return own->constant; }))
    return add(formula);

  Block scratch;
  builder.setInsertionPointToEnd(&scratch);
  SmallVector<Value> constants, folded;
  for (const Formula *operand : operands)
    constants.push_back(
        arith::ConstantOp::create(builder, scope->getLoc(), operand->constant));
  if (Formula number{"", formula.type};
      succeeded(builder.tryFold(
          create(builder, scope->getLoc(), meaning, constants), folded)) &&
      !folded.empty() && matchPattern(folded[0], m_Constant(&number.constant)))
    return add(number);
  return add(formula);
}

const Formula *Formulas::withOperands(const Formula *formula,
                                      ArrayRef<const Formula *> operands) {
  return llvm::equal(formula->operands, operands)
             ? formula
             : add({formula->spelling,
                    formula->type,
                    {operands.begin(), operands.end()},
                    {},
                    {},
                    formula->model});
}

/// Whether nothing is written between two loads.
static bool seeSameMemory(Operation *first, Operation *second) {
  if (first->getBlock() != second->getBlock())
    return false;
  if (second->isBeforeInBlock(first))
    std::swap(first, second);
  return std::all_of(
      first->getIterator(), second->getIterator(), [](Operation &op) {
        return isa<LoadOp, LibmOp>(op) || isMemoryEffectFree(&op);
      });
}

bool Formulas::areSame(const Formula *a, const Formula *b) {
  if (a == b || a->type != b->type || a->constant || b->constant)
    return a == b || (a->constant && a->constant == b->constant);
  if (auto known = compared.find({a, b}); known != compared.end())
    return known->second;
  bool result = false;
  if (!a->operands.empty()) {
    auto getKind = [](const Formula *formula) {
      return std::pair(formula->model->getName(),
                       formula->model->getAttrDictionary());
    };
    result = a->spelling == b->spelling &&
             (!a->spelling.empty() || (b->model && getKind(a) == getKind(b))) &&
             llvm::equal(a->operands, b->operands,
                         std::bind_front(&Formulas::areSame, this));
  } else if (b->operands.empty()) {
    auto first = a->value.getDefiningOp<LoadOp>();
    auto second = b->value.getDefiningOp<LoadOp>();
    result = first && second && seeSameMemory(first, second) &&
             llvm::equal(first->getOperands(), second->getOperands(),
                         [&](Value x, Value y) {
                           return x == y || areSame(lift(x), lift(y));
                         });
  }
  return compared[{a, b}] = result;
}

Value Formulas::emit(const Formula *formula, Operation *user) {
  if (formula->value)
    return formula->value;
  if (Value earlier = emitted.lookup(formula);
      earlier && earlier.getParentBlock()->findAncestorOpInBlock(*user))
    return earlier;
  OpBuilder builder(user);
  Location loc = formula->model ? formula->model->getLoc() : user->getLoc();
  if (formula->constant)
    return arith::ConstantOp::create(builder, loc, formula->constant);
  auto emitAll = [&](ArrayRef<const Formula *> parts) {
    return llvm::map_to_vector(
        parts, [&](const Formula *part) { return emit(part, user); });
  };

  Operation *op = nullptr;
  bool wasFused = isa_and_present<math::FmaOp>(formula->model);
  // A multiply-add stays one as long as it has a product.
  const auto *product =
      llvm::find_if(formula->operands, [](const Formula *operand) {
        return operand->spelling == "*" && !operand->value && !operand->model;
      });
  if (wasFused && product != formula->operands.end()) {
    bool isFirst = product == formula->operands.begin();
    SmallVector<Value> parts =
        emitAll({(*product)->operands[0], (*product)->operands[1],
                 formula->operands[isFirst]});
    if (Value &negated = parts[isFirst ? 2 : 0]; formula->spelling == "-")
      negated = arith::NegFOp::create(builder, loc, negated);
    op = builder.clone(*formula->model);
    op->setOperands(parts);
  } else if (SmallVector<Value> parts = emitAll(formula->operands);
             formula->model && !wasFused) {
    op = builder.clone(*formula->model);
    op->setOperands(parts);
  } else {
    op = create(builder, loc, *findMeaning(formula->spelling, parts.size()),
                parts);
  }
  return emitted[formula] = op->getResult(0);
}

void Formulas::eraseUnused() {
  for (Operation *op : llvm::reverse(liftedOps))
    if (op->use_empty())
      op->erase();
}
