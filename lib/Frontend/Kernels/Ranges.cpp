//===- Ranges.cpp - Bounds on a kernel's integers, for its launch ---------===//

#include "Ranges.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/SaveAndRestore.h"

namespace llvm::nu {

using namespace PatternMatch;

/// Past these, an integer has the range of its type.
constexpr unsigned maxDepth = 96, maxEvaluations = 20'000;

static bool isUnwritten(const Kernel &kernel, LoadInst &load) {
  auto *array = dyn_cast<Argument>(getUnderlyingObject(load.getPointerOperand()));
  return array && none_of(kernel.accesses, [&](const Access &access) {
    return !isa<LoadInst>(access.inst) && is_contained(access.arrays, array);
  });
}

Ranges::Ranges(Kernel &kernel)
    : kernel(kernel), builder(kernel.site), invariants(kernel, std::bind_front(isUnwritten, std::cref(kernel))),
      dominators(*kernel.body), postDominators(*kernel.body), loops(dominators) {}

Number Ranges::getNumber(Value *onHost) {
  if (isa<UndefValue>(onHost))
    onHost = Constant::getNullValue(onHost->getType());
  return {&builder, builder.CreateSExt(onHost, builder.getInt128Ty())};
}

Range Ranges::getInexact(Number low, Number high, bool isBounded) {
  return {low, high, isBounded, isBounded, builder.getTrue(), builder.getFalse(), getConstant(0)};
}

Range Ranges::getFull(Type *type) {
  unsigned bits = type->getIntegerBitWidth();
  // A wider type's range says nothing about the size of an array.
  return getInexact(getConstant(minIntN(bits)), getConstant(maxIntN(bits)), bits <= 16);
}

/// Cuts `range` down to `type`, where the values outside wrap or are undefined.
Range Ranges::fit(Range range, Type *type, bool saturates) {
  Range full = getFull(type);
  Value *fits = builder.CreateAnd(full.low <= range.low, range.high <= full.high);
  range.isExact = builder.CreateAnd(range.isExact, fits);
  range.fits = saturates ? builder.getTrue() : fits;
  range.low = range.low.max(full.low).min(full.high).ifElse(range.fits, full.low);
  range.high = range.high.min(full.high).max(full.low).ifElse(range.fits, full.high);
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

//===----------------------------------------------------------------------===//
// Conditions
//===----------------------------------------------------------------------===//

void Ranges::addFacts(Value *condition, bool holds, Guard &guard) {
  Value *first = nullptr, *second = nullptr;
  if (holds ? match(condition, m_LogicalAnd(m_Value(first), m_Value(second)))
            : match(condition, m_LogicalOr(m_Value(first), m_Value(second)))) {
    addFacts(first, holds, guard);
    return addFacts(second, holds, guard);
  }
  if (match(condition, m_Not(m_Value(first))))
    return addFacts(first, !holds, guard);
  Fact fact{guard.facts, CmpInst::ICMP_EQ, condition, builder.getInt1(holds)};
  if (auto *test = dyn_cast<ICmpInst>(condition); test && !invariants.contains(test))
    fact = {guard.facts, holds ? test->getPredicate() : test->getInversePredicate(), test->getOperand(0), test->getOperand(1)};
  guard.facts = &allFacts.emplace_back(fact);
  guard.needs.push_back(guard.facts);
}

void Ranges::addEdge(BasicBlock *from, BasicBlock *to, Guard &guard) {
  auto *branch = dyn_cast<BranchInst>(from->getTerminator());
  if (branch && branch->isConditional() && !from->getUniqueSuccessor())
    addFacts(branch->getCondition(), branch->getSuccessor(0) == to, guard);
  else if (!branch)
    guard.needs.push_back(nullptr);
}

Ranges::Guard Ranges::getGuard(BasicBlock *block) {
  if (auto found = guards.find(block); found != guards.end())
    return found->second;
  Guard guard;
  size_t needed = 0;
  if (DomTreeNode *node = dominators.getNode(block); node && node->getIDom()) {
    BasicBlock *above = node->getIDom()->getBlock();
    guard = getGuard(above);
    needed = guard.needs.size();
    if (block->getSinglePredecessor())
      addEdge(above, block, guard);
    else
      guard.needs.push_back(nullptr);
    if (!postDominators.dominates(block, above))
      needed = guard.needs.size();
  }
  for (Instruction &inst : *block)
    if (auto *assumption = dyn_cast<AssumeInst>(&inst))
      addFacts(assumption->getArgOperand(0), /*holds=*/true, guard);
  guard.needs.truncate(needed);
  return guards[block] = guard;
}

/// The operand of which `value` is a cast, or which it moves by an invariant.
Value *Ranges::peel(Value *value) {
  if (isa<SExtInst, ZExtInst, TruncInst, FreezeInst>(value))
    return cast<Instruction>(value)->getOperand(0);
  Value *first = nullptr, *second = nullptr;
  if (match(value, m_Add(m_Value(first), m_Value(second))) && invariants.contains(first))
    return second;
  if (!match(value, m_CombineOr(m_Add(m_Value(first), m_Value(second)), m_Sub(m_Value(first), m_Value(second)))))
    return nullptr;
  return invariants.contains(second) ? first : nullptr;
}

/// Applies `fact` to the range of `value`, if one side of it peels to that.
void Ranges::narrow(Range &range, Value *value, const Fact &fact, bool isLeft) {
  Value *side = isLeft ? fact.left : fact.right;
  SmallVector<Instruction *> peeled;
  for (Value *inner = side; inner != value; inner = peel(inner)) {
    if (!peel(inner))
      return;
    peeled.push_back(cast<Instruction>(inner));
  }
  CmpInst::Predicate predicate = isLeft ? fact.predicate : CmpInst::getSwappedPredicate(fact.predicate);
  Range own = get(side, fact.earlier), other = get(isLeft ? fact.right : fact.left, fact.earlier);
  Range bounds = getInexact(own.low, own.high, /*isBounded=*/false);
  Value *applies = builder.getTrue();
  int64_t margin = CmpInst::isStrictPredicate(predicate);
  bool isEqual = predicate == CmpInst::ICMP_EQ, isUnsigned = CmpInst::isUnsigned(predicate);
  if (isEqual || ICmpInst::isLT(predicate) || ICmpInst::isLE(predicate)) {
    bounds.high = other.high - margin;
    bounds.hasHigh = other.hasHigh;
    if (isUnsigned) {
      bounds.low = getConstant(0);
      bounds.hasLow = other.hasHigh;
      applies = other.low.isNonNegative();
    }
  }
  if (isEqual || ICmpInst::isGT(predicate) || ICmpInst::isGE(predicate)) {
    bounds.low = other.low + margin;
    bounds.hasLow = other.hasLow;
    if (isUnsigned)
      applies = builder.CreateAnd(own.low.isNonNegative(), other.low.isNonNegative());
  }
  if (predicate == CmpInst::ICMP_NE) {
    // It narrows only if a single value is taken off an end.
    auto isAt = [&](Number end) { return builder.CreateAnd(end <= other.low, other.high <= end); };
    bounds.low = (own.low + 1).ifElse(isAt(own.low), own.low);
    bounds.high = (own.high - 1).ifElse(isAt(own.high), own.high);
    applies = builder.CreateOr(isAt(own.low), isAt(own.high));
  }

  for (Instruction *step : peeled) {
    applies = builder.CreateAnd(applies, get(step, fact.earlier).fits);
    if (!isa<BinaryOperator>(step))
      continue;
    Number shift = get(step->getOperand(peel(step) == step->getOperand(0)), nullptr).low;
    if (step->getOpcode() == Instruction::Add)
      shift = getConstant(0) - shift;
    bounds.low = bounds.low + shift;
    bounds.high = bounds.high + shift;
  }
  Range full = getFull(value->getType());
  range.low = range.low.max(bounds.low).min(full.high + 1).ifElse(applies, range.low);
  range.high = range.high.min(bounds.high).max(full.low - 1).ifElse(applies, range.high);
  range.hasLow |= bounds.hasLow;
  range.hasHigh |= bounds.hasHigh;
  range.isExact = builder.CreateAnd(range.isExact, applies);
}

//===----------------------------------------------------------------------===//
// Values
//===----------------------------------------------------------------------===//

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
  Range range = getInexact(getConstant(0), getNumber(extents[position / axes][axis]) - 1);
  range.gap = getConstant(1);
  range.variables = uint64_t{1} << position;
  // The last group may lack work-items.
  range.isExact = &id == kernel.getId(Id::Local, axis)
                      ? getNumber(kernel.groups[axis]) * getNumber(kernel.groupSize[axis]) <= getNumber(kernel.grid[axis])
                      : builder.getTrue();
  return range;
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
  if (op.getOpcode() == Instruction::Add || op.getOpcode() == Instruction::Sub) {
    range.hasLow = a.hasLow && b.hasLow;
    range.hasHigh = a.hasHigh && b.hasHigh;
    // The values of one are repeated at each of the other's.
    range.gap = a.gap.max(b.gap - (a.high - a.low)).min(b.gap.max(a.gap - (b.high - b.low)));
    return fit(range, op.getType(), op.hasNoSignedWrap());
  }
  Number corners[] = {a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high};
  range.low = corners[0].min(corners[1]).min(corners[2].min(corners[3]));
  range.high = corners[0].max(corners[1]).max(corners[2].max(corners[3]));
  range.hasLow = range.hasHigh = a.hasLow && a.hasHigh && b.hasLow && b.hasHigh;
  auto getMagnitude = [&](const Range &factor) { return factor.high.max(zero - factor.low); };
  range.gap = (a.gap * getMagnitude(b)).max(b.gap * getMagnitude(a));
  return fit(range, op.getType(), op.hasNoSignedWrap());
}

/// Quotients, remainders and masks.
Range Ranges::evaluateBits(BinaryOperator &op, const Range &a, const Range &b) {
  Range full = getFull(op.getType());
  Number zero = getConstant(0), one = getConstant(1);
  Value *isPlain = builder.CreateAnd(a.low.isNonNegative(), b.low.isNonNegative());
  bool isBounded = a.hasLow && a.hasHigh, isOtherBounded = b.hasLow && b.hasHigh;
  auto when = [&](Value *condition, Number low, Number high, bool hasBounds) {
    return getInexact(low.ifElse(condition, full.low), high.ifElse(condition, full.high), hasBounds || full.hasLow);
  };
  auto divide = [&](Number dividend, Number divisor) {
    auto narrow = [&](Number number) { return builder.CreateTrunc(number.value, builder.getInt64Ty()); };
    return getNumber(builder.CreateSDiv(narrow(dividend), narrow(divisor.min(full.high).max(one))));
  };
  switch (op.getOpcode()) {
  case Instruction::SDiv:
  case Instruction::AShr:
    isPlain = b.low.isNonNegative();
    [[fallthrough]];
  case Instruction::UDiv:
  case Instruction::LShr: {
    Number low = divide(a.low, b.low).min(divide(a.low, b.high)), high = divide(a.high, b.low).max(divide(a.high, b.high));
    // A shift rounds down.
    if (op.getOpcode() == Instruction::AShr)
      low = low.ifElse(a.low.isNonNegative(), low - 1);
    Range range = when(isPlain, low, high, isBounded);
    // The top bits of a hash are few.
    if (const APInt *bits = nullptr; match(&op, m_LShr(m_Value(), m_APInt(bits))) && !bits->isZero()) {
      Number most = getNumber(builder.getInt(APInt::getMaxValue(bits->getBitWidth()).lshr(*bits)));
      range = getInexact(range.low.max(zero), high.ifElse(isPlain, most), isBounded || bits->uge(bits->getBitWidth() - 24));
    }
    return range;
  }
  case Instruction::SRem: {
    Number most = b.high.max(zero - b.low) - 1;
    return getInexact(a.low.min(zero).max(zero - most), a.high.max(zero).min(most), isBounded || isOtherBounded);
  }
  case Instruction::URem:
    return when(b.low.isNonNegative(), zero, (b.high - 1).min(a.high.ifElse(isPlain, full.high)), isBounded || isOtherBounded);
  case Instruction::And:
    return when(builder.CreateOr(a.low.isNonNegative(), b.low.isNonNegative()), zero,
                a.high.ifElse(a.low.isNonNegative(), full.high).min(b.high.ifElse(b.low.isNonNegative(), full.high)),
                isBounded || isOtherBounded);
  default: {
    // Neither `or` nor `xor` sets a bit above those of its operands.
    Value *ones = a.high.max(b.high).value;
    for (unsigned bits = 1; bits < 64; bits *= 2)
      ones = builder.CreateOr(ones, builder.CreateLShr(ones, bits));
    return when(isPlain, zero, (a.high + b.high).min({&builder, ones}), isBounded && isOtherBounded);
  }
  }
}

Range Ranges::evaluate(Value *value, const Fact *facts) {
  Type *type = value->getType();
  if (invariants.contains(value)) {
    Number number = getNumber(invariants.getOnHost(value));
    return {number, number, true, true, builder.getTrue(), builder.getTrue(), getConstant(0)};
  }
  if (auto *id = dyn_cast<Argument>(value))
    return evaluateId(*id);
  if (auto *phi = dyn_cast<PHINode>(value)) {
    if (!phis.contains(phi))
      phis.insert_or_assign(phi, evaluatePhi(*phi));
    return phis.at(phi);
  }

  auto &inst = cast<Instruction>(*value);
  auto getOperand = [&](unsigned position) { return get(inst.getOperand(position), facts); };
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
        bits->value = builder.CreateShl(getConstant(1).value, bits->max(getConstant(0)).min(getConstant(63)).value);
    if (op->isShift() && b.variables)
      b.isExact = builder.getFalse();
    bool isArithmetic = is_contained({Instruction::Add, Instruction::Sub, Instruction::Mul, Instruction::Shl}, op->getOpcode());
    return isArithmetic ? evaluateArithmetic(*op, a, b) : evaluateBits(*op, a, b);
  }
  if (auto *select = dyn_cast<SelectInst>(&inst)) {
    Guard ifTrue{facts}, ifFalse{facts};
    addFacts(select->getCondition(), /*holds=*/true, ifTrue);
    addFacts(select->getCondition(), /*holds=*/false, ifFalse);
    return unite(get(select->getTrueValue(), ifTrue.facts), get(select->getFalseValue(), ifFalse.facts));
  }
  if (auto *extreme = dyn_cast<MinMaxIntrinsic>(&inst)) {
    Range a = getOperand(0), b = getOperand(1), range = unite(a, b);
    Value *isPlain = extreme->isSigned() ? builder.getTrue() : range.low.isNonNegative();
    (extreme->isMin() ? range.high : range.low) = extreme->isMin() ? a.high.min(b.high).ifElse(isPlain, range.high) : a.low.max(b.low).ifElse(isPlain, range.low);
    (extreme->isMin() ? range.hasHigh : range.hasLow) = extreme->isMin() ? a.hasHigh || b.hasHigh : a.hasLow || b.hasLow;
    return range;
  }
  if (match(value, m_Intrinsic<Intrinsic::abs>())) {
    Range a = getOperand(0);
    return fit(getInexact(getConstant(0), a.high.max(getConstant(0) - a.low), a.hasLow && a.hasHigh), type, /*saturates=*/false);
  }
  return getFull(type);
}

//===----------------------------------------------------------------------===//
// Loops
//===----------------------------------------------------------------------===//

Range Ranges::getIncoming(PHINode &phi, function_ref<bool(BasicBlock *)> isChosen) {
  std::optional<Range> all;
  for (auto [value, block] : zip_equal(phi.incoming_values(), phi.blocks())) {
    if (!isChosen(block))
      continue;
    Guard guard = getGuard(block);
    addEdge(block, phi.getParent(), guard);
    Range range = get(value, guard.facts);
    all = all ? unite(*all, range) : range;
  }
  return all ? *all : getFull(phi.getType());
}

std::optional<Ranges::Counter> Ranges::findCounter(PHINode &phi) {
  Loop *loop = loops.getLoopFor(phi.getParent());
  BinaryOperator *next = nullptr;
  Value *start = nullptr, *step = nullptr;
  if (!loop || loop->getHeader() != phi.getParent() || loop->getExitingBlock() != phi.getParent() ||
      loop->isLoopLatch(phi.getParent()) || !matchSimpleRecurrence(&phi, next, start, step) ||
      next->getOpcode() != Instruction::Add || !match(step, m_CombineOr(m_One(), m_AllOnes())))
    return std::nullopt;
  bool isRising = match(step, m_One());
  auto *branch = dyn_cast<BranchInst>(phi.getParent()->getTerminator());
  auto *test = branch ? dyn_cast<ICmpInst>(branch->getCondition()) : nullptr;
  if (!test || !loop->contains(branch->getSuccessor(0)) || !invariants.contains(test->getOperand(1)) ||
      !match(test->getOperand(0), m_SExtOrSelf(m_Specific(&phi))))
    return std::nullopt;
  CmpInst::Predicate predicate = test->getPredicate();
  bool stops = isRising ? ICmpInst::isLT(predicate) || (predicate == CmpInst::ICMP_SLE && next->hasNoSignedWrap())
                        : predicate == CmpInst::ICMP_SGT || (predicate == CmpInst::ICMP_SGE && next->hasNoSignedWrap());
  bool mayWrap = !next->hasNoSignedWrap() && test->getOperand(0) != &phi;
  return stops && !mayWrap ? std::optional(Counter{start, isRising}) : std::nullopt;
}

/// Guesses that `phi` never falls below its start, and that it never rises above
/// it. The host keeps each guess that survives an iteration.
Range Ranges::evaluateRecurrence(PHINode &phi, const Loop &loop) {
  Range start = getIncoming(phi, [&](BasicBlock *block) { return !loop.contains(block); });
  Range full = getFull(phi.getType());
  auto iterate = [&](const Range &guess) {
    SaveAndRestore oldValues(known);
    SaveAndRestore oldPhis(phis);
    phis.insert_or_assign(&phi, guess);
    return getIncoming(phi, [&](BasicBlock *block) { return loop.contains(block); });
  };
  Range above = getInexact(start.low, full.high), below = getInexact(full.low, start.high);
  above.hasHigh = below.hasLow = full.hasLow;
  above = iterate(above);
  below = iterate(below);
  Value *rises = start.low <= above.low, *falls = below.high <= start.high;
  Range range = getInexact(start.low.ifElse(rises, start.low.min(below.low).ifElse(falls, full.low)),
                           start.high.ifElse(falls, start.high.max(above.high).ifElse(rises, full.high)));
  range.hasLow = start.hasLow;
  range.hasHigh = start.hasHigh && (above.hasHigh || below.hasLow);
  return range;
}

Range Ranges::evaluatePhi(PHINode &phi) {
  // A cycle that is no loop finds this.
  Range full = getFull(phi.getType());
  phis.insert_or_assign(&phi, full);
  Loop *loop = loops.getLoopFor(phi.getParent());
  if (!loop || loop->getHeader() != phi.getParent())
    return getIncoming(phi, [](BasicBlock *) { return true; });
  Range start = getIncoming(phi, [&](BasicBlock *block) { return !loop->contains(block); });

  if (std::optional<Counter> counter = findCounter(phi)) {
    Range range = full;
    (counter->isRising ? range.low : range.high) = counter->isRising ? start.low : start.high;
    (counter->isRising ? range.hasLow : range.hasHigh) = counter->isRising ? start.hasLow : start.hasHigh;
    counters.insert(&phi);
    if (size_t bit = idCount + (find(counters, &phi) - counters.begin()); bit < 64 && invariants.contains(counter->start)) {
      range.isExact = start.low.isNonNegative();
      range.gap = getConstant(1);
      range.variables = uint64_t{1} << bit;
    }
    return range;
  }

  // One that takes a step in each iteration of a counter, as in `*p++`.
  BinaryOperator *next = nullptr;
  Value *first = nullptr, *step = nullptr;
  auto headerPhis = phi.getParent()->phis();
  auto counter = find_if(headerPhis, [&](PHINode &other) { return findCounter(other).has_value(); });
  if (counter == headerPhis.end() || !matchSimpleRecurrence(&phi, next, first, step) ||
      next->getOpcode() != Instruction::Add || !invariants.contains(step))
    return evaluateRecurrence(phi, *loop);
  Range counted = get(&*counter, getGuard(phi.getParent()->getTerminator()->getSuccessor(0)).facts);
  Number distance = (counted.high - counted.low + 1).max(getConstant(0)).min(full.high) * get(step, nullptr).low;
  return fit(getInexact(start.low.min(start.low + distance), start.high.max(start.high + distance),
                        start.hasLow && start.hasHigh && counted.hasLow && counted.hasHigh),
             phi.getType(), next->hasNoSignedWrap());
}

//===----------------------------------------------------------------------===//
// Accesses
//===----------------------------------------------------------------------===//

/// The offsets are exact if every condition on the way bounds one id or counter
/// by an invariant, so that the work-items and iterations form a box.
Range Ranges::getOffsets(const Access &access) {
  evaluations = 0;
  BasicBlock *block = access.inst->getParent();
  Guard guard = getGuard(block);
  Range range = get(access.offset, guard.facts);
  uint64_t variables = range.variables;
  bool isBox = access.arrays.size() == 1;
  Value *isReached = builder.getTrue();
  for (const Fact *fact : guard.needs) {
    isBox &= fact != nullptr;
    if (!fact)
      continue;
    bool isLeftFixed = invariants.contains(fact->left), isRightFixed = invariants.contains(fact->right);
    if (isLeftFixed && isRightFixed) {
      isReached = builder.CreateAnd(isReached, builder.CreateICmp(fact->predicate, invariants.getOnHost(fact->left), invariants.getOnHost(fact->right)));
      continue;
    }
    Value *variable = isLeftFixed ? fact->right : fact->left;
    while (Value *inner = peel(variable))
      variable = inner;
    isBox &= (isLeftFixed || isRightFixed) && isa<Argument, PHINode>(variable);
    Range values = get(variable, guard.facts);
    variables |= values.variables;
    range.isExact = builder.CreateAnd(range.isExact, values.isExact);
    isReached = builder.CreateAnd(isReached, values.low <= values.high);
  }

  // A global id is made of the other two, and an index counts only in its loop.
  isBox &= ((variables >> axes | variables >> 2 * axes) & variables & maskTrailingOnes<uint64_t>(axes)) == 0;
  for (auto [position, counter] : enumerate(counters.getArrayRef().take_front(64 - idCount)))
    if (variables >> (idCount + position) & 1)
      isBox &= block != counter->getParent() && loops.getLoopFor(counter->getParent())->contains(block);
  if (!isBox)
    range.isExact = builder.getFalse();
  range.high = range.high.ifElse(isReached, range.low - 1);
  return range;
}

} // namespace llvm::nu
