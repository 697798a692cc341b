//===- Access.cpp - How an address moves with a loop ----------------------===//

#include "Access.h"

#include "llvm/Analysis/ScalarEvolutionExpressions.h"

namespace llvm::nu::lanes {

Access::Access(Instruction &inst, ScalarEvolution &evolution)
    : inst(&inst), address(evolution.getSCEV(getPointer())) {}

Use &Access::getPointer() const {
  return inst->getOperandUse(isa<StoreInst>(inst));
}

Type *Access::getType() const {
  return (isa<StoreInst>(inst) ? inst->getOperand(0) : inst)->getType();
}

int64_t Access::getBytes() const {
  return inst->getDataLayout().getTypeStoreSize(getType());
}

std::optional<int64_t> Access::getConstantStride() const {
  if (const auto *constant = dyn_cast_if_present<SCEVConstant>(stride))
    return constant->getAPInt().getSExtValue();
  return std::nullopt;
}

std::pair<const SCEV *, int64_t> splitOffset(const SCEV *address,
                                             ScalarEvolution &evolution) {
  const SCEV *term = address;
  while (isa<SCEVAddRecExpr>(term))
    term = term->operands().front();
  if (isa<SCEVAddExpr>(term))
    term = term->operands().front();
  const auto *offset = dyn_cast<SCEVConstant>(term);
  if (!offset)
    return {address, 0};
  return {evolution.getMinusSCEV(address, offset),
          offset->getAPInt().getSExtValue()};
}

namespace {
/// Differentiates expressions by the iteration of a loop.
struct Differences {
  /// Null unless it is the same between all neighbouring lanes.
  const SCEV *find(const SCEV *expression) {
    if (auto known = found.find(expression); known != found.end())
      return known->second;
    const SCEV *difference = compute(expression);
    return found[expression] = difference;
  }
  bool isUniform(const SCEV *expression) {
    const SCEV *difference = find(expression);
    return difference && difference->isZero();
  }
  const SCEV *compute(const SCEV *expression);

  const Instruction &user;
  const Loop &loop;
  ScalarEvolution &evolution;
  const Divergence &divergence;
  DenseMap<const SCEV *, const SCEV *> found = decltype(found)();
};
} // namespace

const SCEV *Differences::compute(const SCEV *expression) {
  const SCEV *zero =
      evolution.getZero(evolution.getEffectiveSCEVType(expression->getType()));
  if (evolution.isLoopInvariant(expression, &loop))
    return zero;
  if (const auto *unknown = dyn_cast<SCEVUnknown>(expression))
    return divergence.varies(unknown->getValue()) ? nullptr : zero;
  if (const auto *recurrence = dyn_cast<SCEVAddRecExpr>(expression)) {
    const SCEV *step = recurrence->getStepRecurrence(evolution);
    if (!recurrence->getLoop()->contains(&user) || !isUniform(step))
      return nullptr;
    return recurrence->getLoop() == &loop ? step : find(recurrence->getStart());
  }

  SmallVector<const SCEV *> uniform, differences;
  for (const SCEV *operand : expression->operands())
    if (isUniform(operand))
      uniform.push_back(operand);
    else
      differences.push_back(find(operand));
  if (differences.empty())
    return zero;
  if (is_contained(differences, nullptr))
    return nullptr;
  if (isa<SCEVAddExpr>(expression))
    return evolution.getAddExpr(differences);
  if (!isa<SCEVMulExpr>(expression) || differences.size() > 1)
    return nullptr;
  uniform.push_back(differences.front());
  return evolution.getMulExpr(uniform);
}

/// An upper bound on `expression` that `loop` does not change, or null.
static const SCEV *findMaximum(const SCEV *expression, const Loop &loop,
                               ScalarEvolution &evolution) {
  if (evolution.isLoopInvariant(expression, &loop))
    return expression;
  Type *wide = Type::getInt64Ty(evolution.getContext());
  const auto *recurrence = dyn_cast<SCEVAddRecExpr>(expression);
  if (!recurrence || !recurrence->isAffine() || expression->getType() != wide)
    return nullptr;
  const SCEV *step = recurrence->getStepRecurrence(evolution);
  const SCEV *start = findMaximum(recurrence->getStart(), loop, evolution);
  if (!start || !isa<SCEVConstant>(step))
    return nullptr;
  if (evolution.isKnownNegative(step))
    return start;
  const SCEV *last = findLastIteration(*recurrence->getLoop(), loop, evolution);
  return last ? evolution.getAddExpr(start, evolution.getMulExpr(step, last))
              : nullptr;
}

const SCEV *findLastIteration(const Loop &inner, const Loop &loop,
                              ScalarEvolution &evolution) {
  constexpr unsigned maxUsefulCount = 1024;
  Type *wide = Type::getInt64Ty(evolution.getContext());
  const SCEV *last = evolution.getSymbolicMaxBackedgeTakenCount(&inner);
  if (!isa<SCEVCouldNotCompute>(last))
    if (const SCEV *bound = findMaximum(
            evolution.getTruncateOrZeroExtend(last, wide), loop, evolution))
      return bound;
  unsigned count = evolution.getSmallConstantMaxTripCount(&inner);
  return count && count <= maxUsefulCount
             ? evolution.getConstant(wide, count - 1)
             : nullptr;
}

static std::optional<Sweep> findSweep(const SCEV *address, const Loop &loop,
                                      ScalarEvolution &evolution) {
  Sweep sweep;
  while (!evolution.isLoopInvariant(address, &loop)) {
    const auto *recurrence = dyn_cast<SCEVAddRecExpr>(address);
    if (!recurrence)
      return std::nullopt;
    address = recurrence->getStart();
    if (recurrence->getLoop() == &loop)
      continue;
    const SCEV *step = recurrence->getStepRecurrence(evolution);
    const SCEV *last =
        findLastIteration(*recurrence->getLoop(), loop, evolution);
    if (!last || !evolution.isLoopInvariant(step, &loop) ||
        sweep.loops.size() == Sweep::maxLoops)
      return std::nullopt;
    sweep.loops.emplace_back(step, last);
  }
  std::tie(sweep.start, sweep.offset) = splitOffset(address, evolution);
  return sweep;
}

void Access::analyze(Loop &loop, ScalarEvolution &evolution,
                     const Divergence &divergence) {
  stride = Differences{*inst, loop, evolution, divergence}.find(address);
  sweep = stride ? findSweep(address, loop, evolution) : std::nullopt;
  if (!divergence.varies(getPointer()))
    stride = evolution.getZero(Type::getInt64Ty(inst->getContext()));
}

} // namespace llvm::nu::lanes
