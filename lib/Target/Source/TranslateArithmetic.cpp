//===- TranslateArithmetic.cpp - Operations that work lane by lane --------===//

#include "Translator.h"

#include "Nu/Target/Identifiers.h"

#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace mlir::nu;
using namespace mlir::nu::source;

/// The operator with the same operands and meaning.
static std::optional<source::Code> findOperator(Operation *op,
                                                bool isSpeculated) {
  using enum source::Code;
  auto flags = dyn_cast<LLVM::IntegerOverflowFlagsInterface>(op);
  bool isExact = flags && flags.hasNoSignedWrap() && !isSpeculated;
  return StringSwitch<std::optional<source::Code>>(op->getName().getStringRef())
      .Case("llvm.add", isExact ? Add : WrapAdd)
      .Case("llvm.sub", isExact ? Sub : WrapSub)
      .Case("llvm.mul", isExact ? Mul : WrapMul)
      .Cases({"llvm.sdiv", "llvm.fdiv"}, Div)
      .Case("llvm.srem", Rem)
      .Case("llvm.udiv", UnsignedDiv)
      .Case("llvm.urem", UnsignedRem)
      .Case("arith.floordivsi", FloorDiv)
      .Case("llvm.shl", ShiftLeft)
      .Case("llvm.ashr", ShiftRight)
      .Case("llvm.lshr", UnsignedShiftRight)
      .Case("llvm.and", And)
      .Case("llvm.or", Or)
      .Case("llvm.xor", Xor)
      .Case("llvm.fadd", Add)
      .Case("llvm.fsub", Sub)
      .Case("llvm.fmul", Mul)
      .Case("llvm.fneg", Neg)
      .Case("llvm.select", Select)
      .Case("llvm.intr.abs", Abs)
      .Case("llvm.intr.ctpop", CountOnes)
      .Case("llvm.intr.ctlz", LeadingZeros)
      .Case("llvm.intr.cttz", TrailingZeros)
      .Cases({"llvm.intr.smin", "llvm.intr.minnum"}, Min)
      .Cases({"llvm.intr.smax", "llvm.intr.maxnum"}, Max)
      .Case("llvm.intr.minimum", Minimum)
      .Case("llvm.intr.maximum", Maximum)
      .Default(std::nullopt);
}

/// The name of the function of `<math.h>` that `op` is, for `double`.
static StringRef findMathFunction(Operation *op) {
  static constexpr StringLiteral names[] = {
      "acos",  "acosh",  "asin",      "asinh", "atan",  "atan2", "atanh",
      "cbrt",  "ceil",   "copysign",  "cos",   "cosh",  "erf",   "erfc",
      "exp",   "exp10",  "exp2",      "expm1", "fabs",  "floor", "fma",
      "ldexp", "llrint", "llround",   "log",   "log10", "log1p", "log2",
      "lrint", "lround", "nearbyint", "pow",   "rint",  "round", "roundeven",
      "sin",   "sinh",   "sqrt",      "tan",   "tanh",  "trunc"};
  if (isa<LLVM::FRemOp, LLVM::FMulAddOp>(op))
    return isa<LLVM::FRemOp>(op) ? "fmod" : "fma";
  StringRef name = op->getName().getStringRef().rsplit('.').second;
  return llvm::is_contained(names, name) &&
                 isReal(getScalar(op->getOperand(0).getType()))
             ? name
             : "";
}

const Expr *Translator::compare(LLVM::ICmpPredicate predicate, const Expr *a,
                                const Expr *b) {
  // In the order of the predicates.
  constexpr Code operators[] = {
      Code::Eq,         Code::Ne,        Code::Lt,         Code::Le,
      Code::Gt,         Code::Ge,        Code::UnsignedLt, Code::UnsignedLe,
      Code::UnsignedLt, Code::UnsignedLe};
  Code op = operators[static_cast<size_t>(predicate)];
  if (predicate >= LLVM::ICmpPredicate::ugt)
    std::swap(a, b);
  if (a->type == Scalar::Address ||
      (op > Code::Ne && a->type == Scalar::Bool)) {
    // As a signed number, `true` is -1.
    if (a->type == Scalar::Bool && op <= Code::Ge)
      std::swap(a, b);
    a = exprs.convert(a, Scalar::I64);
    b = exprs.convert(b, Scalar::I64);
  }
  return exprs.get(op, a, b);
}

const Expr *Translator::compare(LLVM::FCmpPredicate predicate, const Expr *a,
                                const Expr *b) {
  using enum LLVM::FCmpPredicate;
  constexpr std::tuple<LLVM::FCmpPredicate, LLVM::FCmpPredicate, Code> tests[] =
      {{oeq, une, Code::Eq},
       {olt, uge, Code::Lt},
       {ole, ugt, Code::Le},
       {ogt, ule, Code::Gt},
       {oge, ult, Code::Ge}};
  for (auto [ordered, opposite, op] : tests)
    if (predicate == ordered || predicate == opposite)
      return exprs.get(Code::Xor, exprs.get(op, a, b),
                       exprs.getBool(predicate == opposite));
  if (predicate == _true || predicate == _false)
    return exprs.getBool(predicate == _true);
  const Expr *test = predicate == one || predicate == ueq
                         ? exprs.get(Code::Or, exprs.get(Code::Lt, a, b),
                                     exprs.get(Code::Gt, a, b))
                         : exprs.get(Code::Or, exprs.get(Code::Ne, a, a),
                                     exprs.get(Code::Ne, b, b));
  return predicate == one || predicate == uno ? test : exprs.negate(test);
}

/// Whether `real` is of one of `classes`, each of which is a range of its bits.
const Expr *Translator::classify(const Expr *real, unsigned classes) {
  using enum llvm::FPClassTest;
  Scalar type = getIntegerType(getBytes(real->type));
  Wide top = Interval::of(type).high;
  Wide normal = Wide{1} << (real->type == Scalar::F32 ? 23 : 52);
  Wide infinite = top + 1 - normal, quiet = infinite + normal / 2;
  const std::pair<unsigned, Interval> ranges[] = {
      {fcZero, {0, 0}},
      {fcSubnormal, {1, normal - 1}},
      {fcNormal, {normal, infinite - 1}},
      {fcInf, {infinite, infinite}},
      {fcSNan, {infinite + 1, quiet - 1}},
      {fcQNan, {quiet, top}}};
  auto test = [&](Code op, const Expr *a, Wide b) {
    return exprs.get(op, a, exprs.getConstant(type, b));
  };
  const Expr *bits = exprs.get(Code::Bitcast, type, real);
  const Expr *magnitude = test(Code::And, bits, top),
             *any = exprs.getBool(false);
  for (auto [both, range] : ranges) {
    unsigned wanted = classes & both;
    if (!wanted)
      continue;
    const Expr *isIn =
        exprs.get(Code::And, test(Code::Ge, magnitude, range.low),
                  test(Code::Le, magnitude, range.high));
    if (wanted != both)
      isIn =
          exprs.get(Code::And, isIn,
                    test(wanted & fcNegative ? Code::Lt : Code::Ge, bits, 0));
    any = exprs.get(Code::Or, any, isIn);
  }
  return any;
}

const Expr *Translator::translateConversion(Operation *op, const Expr *a) {
  Scalar type = getScalar(op->getResultTypes()[0]);
  auto isBelow = [&](const Expr *x, const Expr *y) {
    return exprs.get(Code::Lt, x, y);
  };
  if (a->type == Scalar::Bool && isa<LLVM::SExtOp, LLVM::SIToFPOp>(op))
    return exprs.convert(
        exprs.get(Code::Neg, Scalar::I32, exprs.convert(a, Scalar::I32)), type);
  if (type == Scalar::Bool && isa<LLVM::TruncOp>(op)) {
    const Expr *zero = exprs.getConstant(a->type, 0);
    return exprs.get(
        Code::Ne, exprs.get(Code::And, a, exprs.getConstant(a->type, 1)), zero);
  }
  if (isa<LLVM::SExtOp, LLVM::SIToFPOp, LLVM::FPToSIOp, LLVM::FPExtOp,
          LLVM::FPTruncOp>(op))
    return exprs.convert(a, type);
  if (isa<LLVM::TruncOp, LLVM::PtrToIntOp>(op))
    return exprs.get(Code::Truncate, type,
                     isInteger(a->type) ? a : exprs.convert(a, Scalar::I64));
  if (isa<LLVM::ZExtOp>(op))
    return exprs.get(Code::ZeroExtend, type, a);
  if (isa<LLVM::IntToPtrOp>(op))
    return exprs.convert(exprs.get(Code::ZeroExtend, Scalar::I64, a), type);
  if (isa<LLVM::BitcastOp>(op) && getBytes(type) == getBytes(a->type) &&
      (type == Scalar::Bool) == (a->type == Scalar::Bool))
    return exprs.get(Code::Bitcast, type, a);

  const Expr *one = exprs.getIndex(1);
  if (isa<LLVM::UIToFPOp>(op)) {
    a = exprs.get(Code::ZeroExtend,
                  a->type < Scalar::I32 ? Scalar::I32 : Scalar::I64, a);
    if (a->range.low >= 0)
      return exprs.convert(a, type);
    // Halving keeps the lowest bit, on which the rounding may depend.
    const Expr *half = exprs.convert(
        exprs.get(Code::Or, exprs.get(Code::UnsignedShiftRight, a, one),
                  exprs.get(Code::And, a, one)),
        type);
    return exprs.select(isBelow(a, exprs.getIndex(0)),
                        exprs.get(Code::Add, half, half),
                        exprs.convert(a, type));
  }
  if (!isa<LLVM::FPToUIOp>(op) || type == Scalar::Bool)
    return nullptr;
  if (type != Scalar::I64)
    return exprs.get(
        Code::Truncate, type,
        exprs.convert(a, type < Scalar::I32 ? Scalar::I32 : Scalar::I64));
  a = exprs.convert(a, Scalar::F64);
  const Expr *top =
      exprs.getConstant(Scalar::F64, llvm::bit_cast<int64_t>(0x1p63));
  return exprs.select(
      isBelow(a, top), exprs.convert(a, type),
      exprs.get(Code::Xor, exprs.convert(exprs.get(Code::Sub, a, top), type),
                exprs.getIndex(INT64_MIN)));
}

/// The guard multiplies in 128 bits, and then asks for the low half or whether
/// that is all. Null for other operations.
const Expr *Translator::translateWideProduct(Operation *op) {
  if (!isa<LLVM::TruncOp, LLVM::ICmpOp>(op))
    return nullptr;
  Value wide = op->getOperands().back();
  auto product = wide.getDefiningOp<LLVM::MulOp>();
  if (!wide.getType().isInteger(128))
    return nullptr;
  SmallVector<const Expr *> factors;
  for (Value factor :
       product ? ValueRange(product->getOperands()) : ValueRange(wide)) {
    APInt number;
    auto extension = factor.getDefiningOp<LLVM::SExtOp>();
    if (extension && isInteger(getScalar(extension.getArg().getType())))
      factors.push_back(exprs.convert(get(extension.getArg()), Scalar::I64));
    else if (matchPattern(factor, m_ConstantInt(&number)) &&
             number.isSignedIntN(64))
      factors.push_back(exprs.getIndex(number.getSExtValue()));
    else
      return nullptr;
  }
  factors.resize(2, exprs.getIndex(1));
  auto test = dyn_cast<LLVM::ICmpOp>(op);
  if (!test)
    return op->getResultTypes()[0].isInteger(64)
               ? exprs.get(Code::WrapMul, Scalar::I64, factors)
               : nullptr;
  auto again = test.getLhs().getDefiningOp<LLVM::SExtOp>();
  auto low = again ? again.getArg().getDefiningOp<LLVM::TruncOp>() : nullptr;
  return low && low.getArg() == wide && low.getType().isInteger(64) &&
                 test.getPredicate() == LLVM::ICmpPredicate::eq
             ? exprs.get(Code::ProductFits, Scalar::Bool, factors)
             : nullptr;
}

/// Null if `op` is no arithmetic that source has.
const Expr *Translator::translateArithmetic(Operation *op,
                                            ArrayRef<const Expr *> operands) {
  Scalar type = getScalar(op->getResultTypes()[0]);
  const Expr *a = operands.front(), *b = operands.back();
  bool isSpeculated = speculated.contains(op);
  if (std::optional<Code> same = findOperator(op, isSpeculated)) {
    if (Interval counts{0, 8 * getBytes(type) - 1};
        isSpeculated && isInteger(type) &&
        isa<LLVM::ShlOp, LLVM::LShrOp, LLVM::AShrOp>(op) &&
        !counts.contains(b->range))
      return exprs.get(
          *same, type,
          {a, exprs.get(Code::And, b, exprs.getConstant(type, counts.high))});
    if (type != Scalar::Bool ||
        llvm::is_contained({Code::And, Code::Or, Code::Xor, Code::Select},
                           *same))
      return exprs.get(*same, type, operands);
    if (isa<LLVM::AddOp, LLVM::SubOp, LLVM::MulOp>(op))
      return exprs.get(isa<LLVM::MulOp>(op) ? Code::And : Code::Xor, a, b);
    return nullptr;
  }
  if (auto test = dyn_cast<LLVM::ICmpOp>(op))
    return compare(test.getPredicate(), a, b);
  if (auto test = dyn_cast<LLVM::FCmpOp>(op))
    return compare(test.getPredicate(), a, b);
  if (auto test = dyn_cast<LLVM::IsFPClass>(op))
    return test.getBit() == llvm::fcNan ? exprs.get(Code::Ne, a, a)
                                        : classify(a, test.getBit());
  if (isa<LLVM::UMinOp, LLVM::UMaxOp>(op)) {
    const Expr *isLess = compare(LLVM::ICmpPredicate::ult, a, b);
    return isa<LLVM::UMinOp>(op) ? exprs.select(isLess, a, b)
                                 : exprs.select(isLess, b, a);
  }
  if (auto call = dyn_cast<LibmOp>(op)) {
    // Vectors cannot skip a lane, and the root of zero is no error.
    if (call.getMask() &&
        (call.getCallee() == "sqrt" || call.getCallee() == "sqrtf"))
      return callMath(call.getCallee(), type,
                      exprs.select(b, a, exprs.getConstant(type, 0)));
    const Expr *result = callMath(call.getCallee(), type,
                                  operands.drop_back(call.getMask() ? 1 : 0));
    return call.getMask() ? exprs.get(Code::IfOrZero, type, {b, result})
                          : result;
  }
  if (StringRef name = findMathFunction(op); !name.empty())
    return callMath((name + (a->type == Scalar::F32 ? "f" : "")).str(), type,
                    operands);
  if (isa<LLVM::PowIOp>(op) && b->type == Scalar::I32)
    return callMath(type == Scalar::F32 ? "__powisf2" : "__powidf2", type,
                    operands);
  return operands.size() == 1 ? translateConversion(op, a) : nullptr;
}

bool Translator::translateElementwise(Operation *op) {
  if (op->getNumResults() != 1 || op->getNumOperands() == 0 ||
      op->getNumRegions() != 0)
    return false;
  Value result = op->getResult(0);
  int64_t lanes = getLanes(result.getType());
  if (getScalar(result.getType()) == Scalar::Void ||
      llvm::any_of(op->getOperandTypes(), [&](Type type) {
        return getScalar(type) == Scalar::Void ||
               !llvm::is_contained({int64_t{0}, lanes}, getLanes(type));
      }))
    return false;

  // Unrelated lanes, as in the guard, read best one by one.
  bool hasParts = false, hasArrays = isa<LibmOp>(op);
  for (Value operand : op->getOperands()) {
    Parts parts = getParts(operand);
    hasParts |= parts.size() > 1;
    hasArrays |= parts[0]->is(Code::Element);
  }
  bool isByLane = hasParts && !hasArrays;
  Parts parts;
  for (int64_t lane = 0; lane < (isByLane ? lanes : 1); ++lane)
    parts.push_back(translateArithmetic(
        op, llvm::map_to_vector(op->getOperands(), [&](Value operand) {
          return isByLane ? getLane(operand, lane) : get(operand);
        })));
  if (!parts[0])
    return false;
  if (!isByLane) {
    define(result, parts[0]);
    return true;
  }
  for (const Expr *&part : parts)
    part = simplify(part);
  values[result] = parts;
  return true;
}
