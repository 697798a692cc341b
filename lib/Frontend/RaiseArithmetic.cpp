//===- RaiseArithmetic.cpp - Instructions become arith and math -----------===//

#include "Raiser.h"

#include "Nu/Dialect/Markers.h"
#include "Nu/Target/VectorMath.h"

#include "Effects.h"
#include "Fortran/Fortran.h"
#include "SourceNames.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/IR/PatternMatch.h"

using namespace mlir;
using namespace mlir::nu;
using namespace mlir::nu::raising;
using llvm::Instruction;
namespace Intrinsic = llvm::Intrinsic;

template <typename Op>
static StringRef nameOf() {
  return Op::getOperationName();
}

/// The operation with the same operands and meaning, or an empty name.
static StringRef getOperationName(unsigned opcode) {
  switch (opcode) {
    // clang-format off
  case Instruction::Add: return nameOf<arith::AddIOp>();
  case Instruction::Sub: return nameOf<arith::SubIOp>();
  case Instruction::Mul: return nameOf<arith::MulIOp>();
  case Instruction::SDiv: return nameOf<arith::DivSIOp>();
  case Instruction::UDiv: return nameOf<arith::DivUIOp>();
  case Instruction::SRem: return nameOf<arith::RemSIOp>();
  case Instruction::URem: return nameOf<arith::RemUIOp>();
  case Instruction::Shl: return nameOf<arith::ShLIOp>();
  case Instruction::AShr: return nameOf<arith::ShRSIOp>();
  case Instruction::LShr: return nameOf<arith::ShRUIOp>();
  case Instruction::And: return nameOf<arith::AndIOp>();
  case Instruction::Or: return nameOf<arith::OrIOp>();
  case Instruction::Xor: return nameOf<arith::XOrIOp>();
  case Instruction::FNeg: return nameOf<arith::NegFOp>();
  case Instruction::FAdd: return nameOf<arith::AddFOp>();
  case Instruction::FSub: return nameOf<arith::SubFOp>();
  case Instruction::FMul: return nameOf<arith::MulFOp>();
  case Instruction::FDiv: return nameOf<arith::DivFOp>();
  case Instruction::FRem: return nameOf<arith::RemFOp>();
  case Instruction::Trunc: return nameOf<arith::TruncIOp>();
  case Instruction::SExt: return nameOf<arith::ExtSIOp>();
  case Instruction::ZExt: return nameOf<arith::ExtUIOp>();
  case Instruction::FPTrunc: return nameOf<arith::TruncFOp>();
  case Instruction::FPExt: return nameOf<arith::ExtFOp>();
  case Instruction::FPToSI: return nameOf<arith::FPToSIOp>();
  case Instruction::FPToUI: return nameOf<arith::FPToUIOp>();
  case Instruction::SIToFP: return nameOf<arith::SIToFPOp>();
  case Instruction::UIToFP: return nameOf<arith::UIToFPOp>();
  case Instruction::BitCast: return nameOf<arith::BitcastOp>();
  case Instruction::Freeze: return nameOf<LLVM::FreezeOp>();
  default: return {};
    // clang-format on
  }
}

static StringRef getIntrinsicOperationName(Intrinsic::ID id) {
  switch (id) {
    // clang-format off
  case Intrinsic::smin: return nameOf<arith::MinSIOp>();
  case Intrinsic::smax: return nameOf<arith::MaxSIOp>();
  case Intrinsic::umin: return nameOf<arith::MinUIOp>();
  case Intrinsic::umax: return nameOf<arith::MaxUIOp>();
  case Intrinsic::minnum: return nameOf<arith::MinNumFOp>();
  case Intrinsic::maxnum: return nameOf<arith::MaxNumFOp>();
  case Intrinsic::minimum: return nameOf<arith::MinimumFOp>();
  case Intrinsic::maximum: return nameOf<arith::MaximumFOp>();
  case Intrinsic::abs: return nameOf<math::AbsIOp>();
  case Intrinsic::ctpop: return nameOf<math::CtPopOp>();
  case Intrinsic::ctlz: return nameOf<math::CountLeadingZerosOp>();
  case Intrinsic::cttz: return nameOf<math::CountTrailingZerosOp>();
  case Intrinsic::fshl: return nameOf<LLVM::FshlOp>();
  case Intrinsic::fshr: return nameOf<LLVM::FshrOp>();
  case Intrinsic::bswap: return nameOf<LLVM::ByteSwapOp>();
  case Intrinsic::fabs: return nameOf<math::AbsFOp>();
  case Intrinsic::copysign: return nameOf<math::CopySignOp>();
  case Intrinsic::floor: return nameOf<math::FloorOp>();
  case Intrinsic::ceil: return nameOf<math::CeilOp>();
  case Intrinsic::trunc: return nameOf<math::TruncOp>();
  case Intrinsic::round: return nameOf<math::RoundOp>();
  case Intrinsic::roundeven: return nameOf<math::RoundEvenOp>();
  case Intrinsic::fma: return nameOf<math::FmaOp>();
  case Intrinsic::fmuladd: return nameOf<math::FmaOp>();
  case Intrinsic::sqrt: return nameOf<math::SqrtOp>();
  case Intrinsic::exp: return nameOf<math::ExpOp>();
  case Intrinsic::exp2: return nameOf<math::Exp2Op>();
  case Intrinsic::log: return nameOf<math::LogOp>();
  case Intrinsic::log2: return nameOf<math::Log2Op>();
  case Intrinsic::log10: return nameOf<math::Log10Op>();
  case Intrinsic::pow: return nameOf<math::PowFOp>();
  case Intrinsic::sin: return nameOf<math::SinOp>();
  case Intrinsic::cos: return nameOf<math::CosOp>();
  default: return {};
    // clang-format on
  }
}

/// Whether the intrinsic is the function of that name in `<math.h>`.
static bool isLibmIntrinsic(Intrinsic::ID id) {
  return llvm::is_contained({Intrinsic::tan, Intrinsic::asin, Intrinsic::acos,
                             Intrinsic::atan, Intrinsic::atan2, Intrinsic::sinh,
                             Intrinsic::cosh, Intrinsic::tanh, Intrinsic::exp10,
                             Intrinsic::rint, Intrinsic::nearbyint},
                            id);
}

/// Contraction is left out: what is fused has been settled.
static arith::FastMathFlags getFastMathFlags(llvm::FastMathFlags flags) {
  using enum arith::FastMathFlags;
  return (flags.allowReassoc() ? reassoc : none) |
         (flags.noNaNs() ? nnan : none) | (flags.noInfs() ? ninf : none) |
         (flags.noSignedZeros() ? nsz : none) |
         (flags.allowReciprocal() ? arcp : none) |
         (flags.approxFunc() ? afn : none);
}

static Value copyFlags(Instruction &inst, Operation *op) {
  MLIRContext *context = op->getContext();
  if (auto wraps = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(op)) {
    using enum arith::IntegerOverflowFlags;
    auto flags = (inst.hasNoSignedWrap() ? nsw : none) |
                 (inst.hasNoUnsignedWrap() ? nuw : none);
    op->setAttr(wraps.getIntegerOverflowAttrName(),
                arith::IntegerOverflowFlagsAttr::get(context, flags));
  }
  if (auto fast = dyn_cast<arith::ArithFastMathInterface>(op);
      fast && isa<llvm::FPMathOperator>(inst) && inst.getFastMathFlags().any())
    op->setAttr(fast.getFastMathAttrName(),
                arith::FastMathFlagsAttr::get(
                    context, getFastMathFlags(inst.getFastMathFlags())));
  return op->getResult(0);
}

/// A call whose vectors go to the library, or else null.
static Value raiseVectorMath(OpBuilder &builder, Location loc,
                             Instruction &inst, ValueRange operands) {
  auto *call = dyn_cast<llvm::CallBase>(&inst);
  Intrinsic::ID id =
      call ? getVectorMathIntrinsic(*call) : Intrinsic::not_intrinsic;
  if (id == Intrinsic::not_intrinsic)
    return nullptr;
  StringRef name = getIntrinsicOperationName(id);
  Operation *op = builder.create(
      loc,
      builder.getStringAttr(
          name.empty() ? "math." + Intrinsic::getBaseName(id).split('.').second
                       : Twine(name)),
      operands, operands[0].getType());
  op->setAttr(cast<arith::ArithFastMathInterface>(op).getFastMathAttrName(),
              builder.getAttr<arith::FastMathFlagsAttr>(
                  getFastMathFlags(inst.getFastMathFlags()) |
                  arith::FastMathFlags::afn));
  return op->getResult(0);
}

/// Recognises `a < b ? a : b` and its like, which the model reads more easily
/// as a minimum or maximum.
static Value buildSelect(ExactMath math, ValueRange operands) {
  Value condition = operands[0], ifTrue = operands[1], ifFalse = operands[2];
  auto test = condition.getDefiningOp<arith::CmpIOp>();
  if (test && llvm::is_contained(test.getOperands(), ifTrue) &&
      llvm::is_contained(test.getOperands(), ifFalse) && ifTrue != ifFalse) {
    using enum arith::CmpIPredicate;
    bool isLess = llvm::is_contained({slt, sle}, test.getPredicate());
    if (isLess || llvm::is_contained({sgt, sge}, test.getPredicate()))
      return isLess == (ifTrue == test.getLhs())
                 ? math.build<arith::MinSIOp>(ifTrue, ifFalse)
                 : math.build<arith::MaxSIOp>(ifTrue, ifFalse);
  }
  return math.build<arith::SelectOp>(condition, ifTrue, ifFalse);
}

/// Whether `inst` is part of `end - begin`. As one parameter, the size of a
/// `std::vector` is the same wherever it is asked for.
static bool measuresContainer(Instruction &inst) {
  using namespace llvm::PatternMatch;
  auto distance = m_Sub(m_PtrToInt(m_Value()), m_PtrToInt(m_Value()));
  return isa<llvm::PtrToIntInst>(inst) || match(&inst, distance) ||
         match(&inst, m_SDiv(distance, m_ConstantInt()));
}

void Raiser::raiseInstruction(Instruction &inst) {
  if (auto *marker = dyn_cast<llvm::LifetimeIntrinsic>(&inst))
    return raiseLifetime(*marker);
  if (llvm::nu::isMarker(inst))
    return raiseMarker(cast<llvm::CallBase>(inst));
  if (llvm::nu::isTemporary(inst))
    return clearTemporary(cast<llvm::CallBase>(inst));
  if (llvm::Constant *outcome = candidate.foldNullTest(&inst)) {
    Value known = getValue(outcome);
    values[&inst] = known;
    return;
  }
  if (llvm::nu::isHint(inst))
    return;
  if (auto *fill = dyn_cast<llvm::MemIntrinsic>(&inst))
    return raiseFill(*fill);
  if (isa<llvm::LoadInst, llvm::StoreInst>(inst))
    return raiseAccess(inst);
  if (inst.getMetadata(llvm::nu::markers::unordered))
    return raiseAtomic(cast<llvm::AtomicRMWInst>(inst));
  if (inst.isAtomic())
    return refuse("it has an atomic operation");
  if (auto *select = dyn_cast<llvm::SelectInst>(&inst)) {
    Value operands[] = {getValue(select->getCondition()),
                        getChosenValue(inst, select->getTrueValue()),
                        getChosenValue(inst, select->getFalseValue())};
    return bindChoice(inst, buildSelect(exact(), operands));
  }
  if (inst.getType()->isPointerTy())
    return (void)getAddress(&inst);

  Value result;
  if (llvm::Value *size =
          measuresContainer(inst) ? preamble.getInvariant(&inst) : nullptr) {
    result = getValue(size);
  } else if (auto *test = dyn_cast<llvm::ICmpInst>(&inst);
             test && test->getOperand(0)->getType()->isPointerTy()) {
    result = raisePointerComparison(*test);
  } else if (auto *cast = dyn_cast<llvm::PtrToIntInst>(&inst)) {
    result = raisePointerToInteger(*cast);
  } else {
    auto *call = dyn_cast<llvm::CallBase>(&inst);
    SmallVector<Value> operands;
    for (llvm::Value *operand : call ? call->args() : inst.operands()) {
      if (operand->getType()->isPointerTy())
        return refuse("it passes a pointer to '" + Twine(inst.getOpcodeName()) +
                      "'");
      operands.push_back(getValue(operand));
    }
    result = raiseOperation(inst, operands);
  }
  values[&inst] = result;
}

static arith::CmpFPredicate getPredicate(llvm::FCmpInst &test) {
  return *arith::symbolizeCmpFPredicate(
      llvm::CmpInst::getPredicateName(test.getPredicate()));
}

Value Raiser::raiseOperation(Instruction &inst, ValueRange operands) {
  Type type = getType(inst.getType());
  if (obstacle)
    return getConstant(builder.getZeroAttr(type));
  if (auto *test = dyn_cast<llvm::ICmpInst>(&inst))
    return arith::CmpIOp::create(
        builder, loc,
        *arith::symbolizeCmpIPredicate(
            llvm::CmpInst::getPredicateName(test->getPredicate())),
        operands[0], operands[1]);
  if (auto *test = dyn_cast<llvm::FCmpInst>(&inst))
    return copyFlags(inst,
                     arith::CmpFOp::create(builder, loc, getPredicate(*test),
                                           operands[0], operands[1]));
  if (Value approximate = raiseVectorMath(builder, loc, inst, operands))
    return approximate;
  if (auto *call = dyn_cast<llvm::IntrinsicInst>(&inst))
    return raiseIntrinsic(*call, operands);
  if (auto *call = dyn_cast<llvm::CallInst>(&inst))
    return LibmOp::create(builder, loc, type,
                          call->getCalledFunction()->getName(), operands,
                          Value());

  if (auto *bits = dyn_cast<llvm::PossiblyDisjointInst>(&inst);
      bits && bits->isDisjoint())
    return exact().add(operands[0], operands[1]);
  unsigned opcode = inst.getOpcode();
  if (opcode == Instruction::ZExt && inst.hasNonNeg())
    opcode = Instruction::SExt;
  StringRef name = getOperationName(opcode);
  if (!name.empty())
    return copyFlags(
        inst, builder.create(loc, builder.getStringAttr(name), operands, type));
  refuse("it has the instruction '" + Twine(inst.getOpcodeName()) + "'");
  return nullptr;
}

Value Raiser::raiseIntrinsic(llvm::IntrinsicInst &call, ValueRange operands) {
  Intrinsic::ID id = call.getIntrinsicID();
  Type type = getType(call.getType());
  if (id == Intrinsic::is_fpclass) {
    auto *classes = cast<llvm::ConstantInt>(call.getArgOperand(1));
    return raiseClassTest(operands[0],
                          llvm::FPClassTest(classes->getZExtValue()));
  }
  if (id == Intrinsic::fmuladd &&
      !llvm::nu::hasFusedMultiplyAdd(candidate.function.original)) {
    Value product = copyFlags(
        call, arith::MulFOp::create(builder, loc, operands[0], operands[1]));
    return copyFlags(call,
                     arith::AddFOp::create(builder, loc, product, operands[2]));
  }
  // Out of range these give some number, where the conversion gives poison.
  if (id == Intrinsic::lround || id == Intrinsic::llround)
    return LLVM::FreezeOp::create(
        builder, loc,
        arith::FPToSIOp::create(
            builder, loc, type,
            math::RoundOp::create(builder, loc, operands[0])));
  if (id == Intrinsic::powi && operands[1].getType().isInteger(32))
    return LibmOp::create(builder, loc, type,
                          type.isF32() ? "__powisf2" : "__powidf2", operands,
                          Value());
  if (isLibmIntrinsic(id)) {
    StringRef callee = Intrinsic::getBaseName(id).split('.').second;
    return LibmOp::create(builder, loc, type,
                          (callee + (type.isF32() ? "f" : "")).str(), operands,
                          Value());
  }
  StringRef name = getIntrinsicOperationName(id);
  if (name.empty()) {
    refuse(llvm::nu::describeCall(call));
    return nullptr;
  }
  // These have a flag that makes one argument undefined; the operations do not.
  if (id == Intrinsic::abs || id == Intrinsic::ctlz || id == Intrinsic::cttz)
    operands = operands.drop_back();
  return copyFlags(
      call, builder.create(loc, builder.getStringAttr(name), operands, type));
}

/// `isnan`, `isinf` and `isfinite`.
Value Raiser::raiseClassTest(Value value, llvm::FPClassTest classes) {
  using enum arith::CmpFPredicate;
  if (classes != llvm::fcNan && classes != llvm::fcInf &&
      classes != llvm::fcFinite)
    refuse("it classifies a floating-point number");
  Value infinity = getConstant(builder.getFloatAttr(
      value.getType(), std::numeric_limits<double>::infinity()));
  return arith::CmpFOp::create(builder, loc,
                               classes == llvm::fcNan   ? UNO
                               : classes == llvm::fcInf ? OEQ
                                                        : OLT,
                               math::AbsFOp::create(builder, loc, value),
                               infinity);
}
