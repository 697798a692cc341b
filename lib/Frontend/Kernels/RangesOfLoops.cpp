//===- RangesOfLoops.cpp - Bounds on a kernel's phis ----------------------===//

#include "Ranges.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/SaveAndRestore.h"

namespace llvm::nu {

using namespace PatternMatch;

Range Ranges::getIncoming(PHINode &phi,
                          function_ref<bool(BasicBlock *)> isChosen) {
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

namespace {
/// A phi that adds or subtracts one value in each iteration.
struct Progression {
  BinaryOperator *next = nullptr;
  Value *start = nullptr, *step = nullptr;

  bool subtracts() const { return next->getOpcode() == Instruction::Sub; }
};
} // namespace

static std::optional<Progression> findProgression(PHINode &phi) {
  Progression found;
  if (matchSimpleRecurrence(&phi, found.next, found.start, found.step) &&
      (found.next->getOpcode() == Instruction::Add ||
       (found.subtracts() && found.next->getOperand(0) == &phi)))
    return found;
  return std::nullopt;
}

std::optional<Ranges::Counter> Ranges::findCounter(PHINode &phi) {
  Loop *loop = loops.getLoopFor(phi.getParent());
  std::optional<Progression> progression = findProgression(phi);
  if (!loop || loop->getHeader() != phi.getParent() ||
      !loop->isLoopExiting(phi.getParent()) ||
      loop->isLoopLatch(phi.getParent()) || !progression ||
      !match(progression->step, m_CombineOr(m_One(), m_AllOnes())))
    return std::nullopt;
  bool isRising = match(progression->step, m_One()) != progression->subtracts();
  BinaryOperator *next = progression->next;
  auto *branch = dyn_cast<BranchInst>(phi.getParent()->getTerminator());
  auto *test = branch ? dyn_cast<ICmpInst>(branch->getCondition()) : nullptr;
  if (!test || !loop->contains(branch->getSuccessor(0)) ||
      !invariants.contains(test->getOperand(1)) ||
      !match(test->getOperand(0), m_SExtOrSelf(m_Specific(&phi))))
    return std::nullopt;
  CmpInst::Predicate predicate = test->getPredicate();
  bool stops =
      isRising
          ? ICmpInst::isLT(predicate) ||
                (predicate == CmpInst::ICMP_SLE && next->hasNoSignedWrap())
          : predicate == CmpInst::ICMP_SGT ||
                (predicate == CmpInst::ICMP_SGE && next->hasNoSignedWrap());
  bool mayWrap = !next->hasNoSignedWrap() && test->getOperand(0) != &phi;
  return stops && !mayWrap
             ? std::optional(Counter{progression->start, isRising})
             : std::nullopt;
}

/// Guesses that `phi` never falls below its start, and that it never rises
/// above it. The host keeps each guess that survives an iteration.
Range Ranges::evaluateRecurrence(PHINode &phi, const Loop &loop) {
  Range start = getIncoming(
      phi, [&](BasicBlock *block) { return !loop.contains(block); });
  Range full = getFull(phi.getType());
  auto iterate = [&](const Range &guess) {
    SaveAndRestore oldValues(known);
    SaveAndRestore oldSources(sources);
    sources.insert_or_assign(&phi, guess);
    return getIncoming(phi,
                       [&](BasicBlock *block) { return loop.contains(block); });
  };
  Range above = getInexact(start.low, full.high),
        below = getInexact(full.low, start.high);
  above.hasHigh = below.hasLow = full.hasLow;
  above = iterate(above);
  below = iterate(below);
  Value *rises = start.low <= above.low, *falls = below.high <= start.high;
  Range range = getInexact(
      start.low.ifElse(rises, start.low.min(below.low).ifElse(falls, full.low)),
      start.high.ifElse(falls,
                        start.high.max(above.high).ifElse(rises, full.high)));
  range.hasLow = start.hasLow;
  range.hasHigh = start.hasHigh && (above.hasHigh || below.hasLow);
  return range;
}

Range Ranges::evaluatePhi(PHINode &phi) {
  Range full = getFull(phi.getType());
  Loop *loop = loops.getLoopFor(phi.getParent());
  if (!loop || loop->getHeader() != phi.getParent())
    return getIncoming(phi, [](BasicBlock *) { return true; });
  Range start = getIncoming(
      phi, [&](BasicBlock *block) { return !loop->contains(block); });

  if (std::optional<Counter> counter = findCounter(phi)) {
    Range range = full;
    (counter->isRising ? range.low : range.high) =
        counter->isRising ? start.low : start.high;
    (counter->isRising ? range.hasLow : range.hasHigh) =
        counter->isRising ? start.hasLow : start.hasHigh;
    counters.insert(&phi);
    if (size_t bit = idCount + (find(counters, &phi) - counters.begin());
        bit < 64 && invariants.contains(counter->start) &&
        loop->getExitingBlock()) {
      range.isExact = start.low.isNonNegative();
      range.gap = getConstant(1);
      range.variables = uint64_t{1} << bit;
    }
    return range;
  }

  // One that takes a step in each iteration of a counter, as in `*p++`.
  std::optional<Progression> progression = findProgression(phi);
  auto headerPhis = phi.getParent()->phis();
  auto counter = find_if(headerPhis, [&](PHINode &other) {
    return findCounter(other).has_value();
  });
  if (counter == headerPhis.end() || !progression ||
      !invariants.contains(progression->step))
    return evaluateRecurrence(phi, *loop);
  Range counted =
      get(&*counter,
          getGuard(phi.getParent()->getTerminator()->getSuccessor(0)).facts);
  Number distance =
      (counted.high - counted.low + 1).max(getConstant(0)).min(full.high) *
      get(progression->step, nullptr).low *
      getConstant(progression->subtracts() ? -1 : 1);
  return fit(getInexact(start.low.min(start.low + distance),
                        start.high.max(start.high + distance),
                        start.hasLow && start.hasHigh && counted.hasLow &&
                            counted.hasHigh),
             phi.getType(), progression->next->hasNoSignedWrap());
}

} // namespace llvm::nu
