//===- RangesOfConditions.cpp - What the conditions in a kernel bound -----===//

#include "Ranges.h"

#include "llvm/IR/PatternMatch.h"

namespace llvm::nu {

using namespace PatternMatch;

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
  if (auto *test = dyn_cast<ICmpInst>(condition);
      test && !invariants.contains(test))
    fact = {guard.facts,
            holds ? test->getPredicate() : test->getInversePredicate(),
            test->getOperand(0), test->getOperand(1)};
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
    if (is_contained(successors(above), block) &&
        dominators.dominates(BasicBlockEdge(above, block), block))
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
  if (match(value, m_Add(m_Value(first), m_Value(second))) &&
      invariants.contains(first))
    return second;
  if (!match(value, m_CombineOr(m_Add(m_Value(first), m_Value(second)),
                                m_Sub(m_Value(first), m_Value(second)))))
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
  CmpInst::Predicate predicate =
      isLeft ? fact.predicate : CmpInst::getSwappedPredicate(fact.predicate);
  Range own = get(side, fact.earlier),
        other = get(isLeft ? fact.right : fact.left, fact.earlier);
  Range bounds = getInexact(own.low, own.high, /*isBounded=*/false);
  Value *applies = builder.getTrue();
  int64_t margin = CmpInst::isStrictPredicate(predicate);
  bool isEqual = predicate == CmpInst::ICMP_EQ,
       isUnsigned = CmpInst::isUnsigned(predicate);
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
      applies =
          builder.CreateAnd(own.low.isNonNegative(), other.low.isNonNegative());
  }
  if (predicate == CmpInst::ICMP_NE) {
    // It narrows only if a single value is taken off an end.
    auto isAt = [&](Number end) {
      return builder.CreateAnd(end <= other.low, other.high <= end);
    };
    bounds.low = (own.low + 1).ifElse(isAt(own.low), own.low);
    bounds.high = (own.high - 1).ifElse(isAt(own.high), own.high);
    applies = builder.CreateOr(isAt(own.low), isAt(own.high));
  }

  for (Instruction *step : peeled) {
    applies = builder.CreateAnd(applies, get(step, fact.earlier).fits);
    if (!isa<BinaryOperator>(step))
      continue;
    Number shift =
        get(step->getOperand(peel(step) == step->getOperand(0)), nullptr).low;
    if (step->getOpcode() == Instruction::Add)
      shift = getConstant(0) - shift;
    bounds.low = bounds.low + shift;
    bounds.high = bounds.high + shift;
  }
  Range full = getFull(value->getType());
  range.low =
      range.low.max(bounds.low).min(full.high + 1).ifElse(applies, range.low);
  range.high =
      range.high.min(bounds.high).max(full.low - 1).ifElse(applies, range.high);
  range.hasLow |= bounds.hasLow;
  range.hasHigh |= bounds.hasHigh;
  range.isExact = builder.CreateAnd(range.isExact, applies);
}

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
    bool isLeftFixed = invariants.contains(fact->left),
         isRightFixed = invariants.contains(fact->right);
    if (isLeftFixed && isRightFixed) {
      isReached = builder.CreateAnd(
          isReached,
          builder.CreateICmp(fact->predicate, invariants.getOnHost(fact->left),
                             invariants.getOnHost(fact->right)));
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
  isBox &= ((variables >> axes | variables >> 2 * axes) & variables &
            maskTrailingOnes<uint64_t>(axes)) == 0;
  for (auto [position, counter] :
       enumerate(counters.getArrayRef().take_front(64 - idCount)))
    if (variables >> (idCount + position) & 1)
      isBox &= block != counter->getParent() &&
               loops.getLoopFor(counter->getParent())->contains(block);
  if (!isBox)
    range.isExact = builder.getFalse();
  range.high = range.high.ifElse(isReached, range.low - 1);
  return range;
}

} // namespace llvm::nu
