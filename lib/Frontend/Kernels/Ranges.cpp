//===- Ranges.cpp - Bounds on a kernel's integers, for its launch ---------===//

#include "Ranges.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/SaveAndRestore.h"

#include <numeric>

namespace llvm::nu {

using namespace PatternMatch;

/// Past these, an integer has the range of its type.
constexpr unsigned maxDepth = 96, maxEvaluations = 20'000;

static bool isUnwritten(const Kernel &kernel, LoadInst &load) {
  auto *array =
      dyn_cast<Argument>(getUnderlyingObject(load.getPointerOperand()));
  return array && none_of(kernel.accesses, [&](const Access &access) {
           return !isa<LoadInst>(access.inst) &&
                  is_contained(access.arrays, array);
         });
}

Ranges::Ranges(Kernel &kernel, Value *scansFor)
    : kernel(kernel), scansFor(scansFor), builder(kernel.site),
      invariants(kernel, std::bind_front(isUnwritten, std::cref(kernel))),
      dominators(*kernel.body), postDominators(*kernel.body),
      loops(dominators) {}

Number Ranges::getNumber(Value *onHost) {
  if (isa<UndefValue>(onHost))
    onHost = Constant::getNullValue(onHost->getType());
  return {&builder, builder.CreateSExt(onHost, builder.getInt128Ty())};
}

Range Ranges::getInexact(Number low, Number high, bool isBounded) {
  return {low,
          high,
          isBounded,
          isBounded,
          builder.getTrue(),
          builder.getFalse(),
          getConstant(0)};
}

Range Ranges::getFull(Type *type) {
  unsigned bits = type->getIntegerBitWidth();
  // A wider type's range says nothing about the size of an array.
  return getInexact(getConstant(minIntN(bits)), getConstant(maxIntN(bits)),
                    bits <= 16);
}

/// Cuts `range` down to `type`, where the values outside wrap or are undefined.
Range Ranges::fit(Range range, Type *type, bool saturates) {
  Range full = getFull(type);
  Value *fits =
      builder.CreateAnd(full.low <= range.low, range.high <= full.high);
  range.isExact = builder.CreateAnd(range.isExact, fits);
  range.fits = saturates ? builder.getTrue() : fits;
  range.low =
      range.low.max(full.low).min(full.high).ifElse(range.fits, full.low);
  range.high =
      range.high.min(full.high).max(full.low).ifElse(range.fits, full.high);
  bool isBounded = saturates || (range.hasLow && range.hasHigh);
  range.hasLow = full.hasLow || (range.hasLow && isBounded);
  range.hasHigh = full.hasHigh || (range.hasHigh && isBounded);
  return range;
}

Range Ranges::unite(const Range &a, const Range &b) {
  Range range = getInexact(a.low.min(b.low), a.high.max(b.high));
  range.hasLow = a.hasLow && b.hasLow;
  range.hasHigh = a.hasHigh && b.hasHigh;
  return range;
}

Range Ranges::get(Value *value, const Fact *facts) {
  if (invariants.contains(value))
    facts = nullptr;
  if (auto found = known.find({value, facts}); found != known.end())
    return found->second;
  if (depth > maxDepth || ++evaluations > maxEvaluations)
    return getFull(value->getType());
  SaveAndRestore nested(depth, depth + 1);
  Range range = evaluate(value, facts);
  for (const Fact *fact = facts; fact; fact = fact->earlier)
    for (bool isLeft : {true, false})
      narrow(range, value, *fact, isLeft);
  return known.insert({{value, facts}, range}).first->second;
}

Range Ranges::evaluateId(Argument &id) {
  unsigned position = id.getArgNo() - kernel.firstId, axis = position % axes;
  const Extents extents[] = {kernel.grid, kernel.groupSize, kernel.groups};
  Range range =
      getInexact(getConstant(0), getNumber(extents[position / axes][axis]) - 1);
  range.gap = getConstant(1);
  range.variables = uint64_t{1} << position;
  // The last group may lack work-items.
  range.isExact = &id == kernel.getId(Id::Local, axis)
                      ? getNumber(kernel.groups[axis]) *
                                getNumber(kernel.groupSize[axis]) <=
                            getNumber(kernel.grid[axis])
                      : builder.getTrue();
  return range;
}

/// The largest number that is known to divide every change of `offset`.
static int64_t findStride(Value *offset, unsigned depth = 0) {
  Value *first = nullptr, *second = nullptr;
  const APInt *factor = nullptr;
  if (depth < maxDepth && match(offset, m_Add(m_Value(first), m_Value(second))))
    return std::gcd(findStride(first, depth + 1),
                    findStride(second, depth + 1));
  if (match(offset, m_Mul(m_Value(), m_APInt(factor))))
    return factor->getSExtValue();
  return isa<Constant>(offset) ? 0 : 1;
}

Range Ranges::evaluateLoad(LoadInst &load) {
  Range full = getFull(load.getType());
  const auto *access = std::ranges::find(kernel.accesses, &load, &Access::inst);
  if (!scansFor || full.hasLow || access == kernel.accesses.end() ||
      !isUnwritten(kernel, load))
    return full;
  Range offsets = get(access->offset, getGuard(load.getParent()).facts);
  if (!offsets.hasLow || !offsets.hasHigh)
    return full;
  Type *word = builder.getInt64Ty();
  int64_t stride = std::max<int64_t>(findStride(access->offset),
                                     static_cast<int64_t>(access->bytes));
  CallInst *bounds =
      createCall(builder, "__nu_scan_indices", StructType::get(word, word),
                 {scansFor, kernel.getInput(*access->arrays.front()),
                  builder.CreateTrunc(offsets.low.value, word),
                  builder.CreateTrunc(offsets.high.value, word),
                  builder.getInt64(stride), builder.getInt64(access->bytes)});
  return getInexact(getNumber(builder.CreateExtractValue(bounds, 0)),
                    getNumber(builder.CreateExtractValue(bounds, 1)));
}

Range Ranges::evaluateArithmetic(BinaryOperator &op, Range a, Range b) {
  Number zero = getConstant(0);
  if (op.getOpcode() == Instruction::Sub) {
    std::tie(b.low, b.high) = std::pair(zero - b.high, zero - b.low);
    std::swap(b.hasLow, b.hasHigh);
  }
  Range range = getInexact(a.low + b.low, a.high + b.high);
  range.variables = a.variables | b.variables;
  if (!(a.variables & b.variables))
    range.isExact = builder.CreateAnd(a.isExact, b.isExact);
  if (op.getOpcode() == Instruction::Add ||
      op.getOpcode() == Instruction::Sub) {
    range.hasLow = a.hasLow && b.hasLow;
    range.hasHigh = a.hasHigh && b.hasHigh;
    // The values of one are repeated at each of the other's.
    range.gap = a.gap.max(b.gap - (a.high - a.low))
                    .min(b.gap.max(a.gap - (b.high - b.low)));
    return fit(range, op.getType(), op.hasNoSignedWrap());
  }
  Number corners[] = {a.low * b.low, a.low * b.high, a.high * b.low,
                      a.high * b.high};
  range.low = corners[0].min(corners[1]).min(corners[2].min(corners[3]));
  range.high = corners[0].max(corners[1]).max(corners[2].max(corners[3]));
  range.hasLow = range.hasHigh = a.hasLow && a.hasHigh && b.hasLow && b.hasHigh;
  auto getMagnitude = [&](const Range &factor) {
    return factor.high.max(zero - factor.low);
  };
  range.gap = (a.gap * getMagnitude(b)).max(b.gap * getMagnitude(a));
  return fit(range, op.getType(), op.hasNoSignedWrap());
}

/// Quotients, remainders and masks.
Range Ranges::evaluateBits(BinaryOperator &op, const Range &a, const Range &b) {
  Range full = getFull(op.getType());
  Number zero = getConstant(0), one = getConstant(1);
  Value *isPlain =
      builder.CreateAnd(a.low.isNonNegative(), b.low.isNonNegative());
  bool isBounded = a.hasLow && a.hasHigh,
       isOtherBounded = b.hasLow && b.hasHigh;
  auto when = [&](Value *condition, Number low, Number high, bool hasBounds) {
    return getInexact(low.ifElse(condition, full.low),
                      high.ifElse(condition, full.high),
                      hasBounds || full.hasLow);
  };
  auto divide = [&](Number dividend, Number divisor) {
    auto narrow = [&](Number number) {
      return builder.CreateTrunc(number.value, builder.getInt64Ty());
    };
    return getNumber(builder.CreateSDiv(
        narrow(dividend), narrow(divisor.min(full.high).max(one))));
  };
  switch (op.getOpcode()) {
  case Instruction::SDiv:
  case Instruction::AShr:
    isPlain = b.low.isNonNegative();
    [[fallthrough]];
  case Instruction::UDiv:
  case Instruction::LShr: {
    Number low = divide(a.low, b.low).min(divide(a.low, b.high)),
           high = divide(a.high, b.low).max(divide(a.high, b.high));
    // A shift rounds down.
    if (op.getOpcode() == Instruction::AShr)
      low = low.ifElse(a.low.isNonNegative(), low - 1);
    Range range = when(isPlain, low, high, isBounded);
    // The top bits of a hash are few.
    if (const APInt *bits = nullptr;
        match(&op, m_LShr(m_Value(), m_APInt(bits))) && !bits->isZero()) {
      Number most = getNumber(
          builder.getInt(APInt::getMaxValue(bits->getBitWidth()).lshr(*bits)));
      range = getInexact(range.low.max(zero), high.ifElse(isPlain, most),
                         isBounded || bits->uge(bits->getBitWidth() - 24));
    }
    return range;
  }
  case Instruction::SRem: {
    Number most = b.high.max(zero - b.low) - 1;
    return getInexact(a.low.min(zero).max(zero - most),
                      a.high.max(zero).min(most), isBounded || isOtherBounded);
  }
  case Instruction::URem:
    return when(b.low.isNonNegative(), zero,
                (b.high - 1).min(a.high.ifElse(isPlain, full.high)),
                isBounded || isOtherBounded);
  case Instruction::And:
    return when(builder.CreateOr(a.low.isNonNegative(), b.low.isNonNegative()),
                zero,
                a.high.ifElse(a.low.isNonNegative(), full.high)
                    .min(b.high.ifElse(b.low.isNonNegative(), full.high)),
                isBounded || isOtherBounded);
  default: {
    // Neither `or` nor `xor` sets a bit above those of its operands.
    Value *ones = a.high.max(b.high).value;
    for (unsigned bits = 1; bits < 64; bits *= 2)
      ones = builder.CreateOr(ones, builder.CreateLShr(ones, bits));
    return when(isPlain, zero, (a.high + b.high).min({&builder, ones}),
                isBounded && isOtherBounded);
  }
  }
}

Range Ranges::evaluate(Value *value, const Fact *facts) {
  Type *type = value->getType();
  if (invariants.contains(value)) {
    Number number = getNumber(invariants.getOnHost(value));
    return {
        number,        number, true, true, builder.getTrue(), builder.getTrue(),
        getConstant(0)};
  }
  if (auto *id = dyn_cast<Argument>(value))
    return evaluateId(*id);
  if (isa<PHINode, LoadInst>(value)) {
    // A cycle that is no loop finds the first entry.
    if (sources.insert({value, getFull(type)}).second)
      sources.insert_or_assign(
          value, isa<PHINode>(value) ? evaluatePhi(cast<PHINode>(*value))
                                     : evaluateLoad(cast<LoadInst>(*value)));
    return sources.at(value);
  }

  auto &inst = cast<Instruction>(*value);
  auto getOperand = [&](unsigned position) {
    return get(inst.getOperand(position), facts);
  };
  if (isa<SExtInst, TruncInst, FreezeInst>(inst)) {
    Range range = getOperand(0);
    return fit(range, type, /*saturates=*/!isa<TruncInst>(inst));
  }
  if (isa<ZExtInst>(inst)) {
    Range range = getOperand(0), full = getFull(inst.getOperand(0)->getType());
    range.fits = range.low.isNonNegative();
    range.isExact = builder.CreateAnd(range.isExact, range.fits);
    range.low = range.low.max(getConstant(0));
    range.high = range.high.ifElse(range.fits, full.high - full.low);
    range.hasHigh &= std::exchange(range.hasLow, true);
    return range;
  }
  if (auto *op = dyn_cast<BinaryOperator>(&inst)) {
    Range a = getOperand(0), b = getOperand(1);
    if (op->isShift())
      for (Number *bits : {&b.low, &b.high})
        bits->value = builder.CreateShl(
            getConstant(1).value,
            bits->max(getConstant(0)).min(getConstant(63)).value);
    if (op->isShift() && b.variables)
      b.isExact = builder.getFalse();
    bool isArithmetic = is_contained({Instruction::Add, Instruction::Sub,
                                      Instruction::Mul, Instruction::Shl},
                                     op->getOpcode());
    return isArithmetic ? evaluateArithmetic(*op, a, b)
                        : evaluateBits(*op, a, b);
  }
  if (auto *select = dyn_cast<SelectInst>(&inst)) {
    Guard ifTrue{facts}, ifFalse{facts};
    addFacts(select->getCondition(), /*holds=*/true, ifTrue);
    addFacts(select->getCondition(), /*holds=*/false, ifFalse);
    return unite(get(select->getTrueValue(), ifTrue.facts),
                 get(select->getFalseValue(), ifFalse.facts));
  }
  if (auto *extreme = dyn_cast<MinMaxIntrinsic>(&inst)) {
    Range a = getOperand(0), b = getOperand(1), range = unite(a, b);
    Value *isPlain =
        extreme->isSigned() ? builder.getTrue() : range.low.isNonNegative();
    (extreme->isMin() ? range.high : range.low) =
        extreme->isMin() ? a.high.min(b.high).ifElse(isPlain, range.high)
                         : a.low.max(b.low).ifElse(isPlain, range.low);
    (extreme->isMin() ? range.hasHigh : range.hasLow) =
        extreme->isMin() ? a.hasHigh || b.hasHigh : a.hasLow || b.hasLow;
    return range;
  }
  if (match(value, m_Intrinsic<Intrinsic::abs>())) {
    Range a = getOperand(0);
    return fit(getInexact(getConstant(0), a.high.max(getConstant(0) - a.low),
                          a.hasLow && a.hasHigh),
               type, /*saturates=*/false);
  }
  return getFull(type);
}

} // namespace llvm::nu
