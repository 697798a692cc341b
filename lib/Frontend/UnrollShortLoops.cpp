//===- UnrollShortLoops.cpp - Loops that stand for straight-line code -----===//

#include "Reshape.h"

#include "Effects.h"

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/UnrollLoop.h"

namespace llvm::nu {

constexpr uint64_t maxTrips = 32;
constexpr uint64_t maxWindow = 7;
/// The instructions that one nest may grow to, before they are simplified, and
/// that a function may gain.
constexpr uint64_t maxNestSize = 2500;
constexpr uint64_t maxGrowth = 20000;
/// A multiple of this many iterations fills vectors by itself.
constexpr uint64_t fewestLanes = 8;

namespace {

class Unroller {
public:
  Unroller(Function &function, FunctionAnalysisManager &manager)
      : loops(manager.getResult<LoopAnalysis>(function)),
        dominators(manager.getResult<DominatorTreeAnalysis>(function)),
        assumptions(manager.getResult<AssumptionAnalysis>(function)),
        evolution(manager.getResult<ScalarEvolutionAnalysis>(function)),
        target(manager.getResult<TargetIRAnalysis>(function)),
        remarks(&function, nullptr) {}

  bool run();

private:
  bool isFixedBy(const SCEV *value, const Loop &nest) const;
  std::optional<uint64_t> getUnrolledSize(Loop &loop, const Loop &nest,
                                          uint64_t tripLimit);
  bool indexesTable(Instruction &access, const Loop &nest);
  bool isWorthUnrolling(Loop &nest);
  void visit(Loop &loop);
  void unroll(Loop &loop);

  LoopInfo &loops;
  DominatorTree &dominators;
  AssumptionCache &assumptions;
  ScalarEvolution &evolution;
  TargetTransformInfo &target;
  OptimizationRemarkEmitter remarks;
  uint64_t growth = 0;
};

} // namespace

/// Whether `value` is a constant once `nest` is unrolled.
bool Unroller::isFixedBy(const SCEV *value, const Loop &nest) const {
  return !isa<SCEVCouldNotCompute>(value) &&
         !SCEVExprContains(value, [&](const SCEV *part) {
           // A counter that runs on through inner loops is only known as a phi.
           if (const auto *unknown = dyn_cast<SCEVUnknown>(part)) {
             auto *counter = dyn_cast<PHINode>(unknown->getValue());
             return !counter || counter->getParent() != nest.getHeader();
           }
           const auto *index = dyn_cast<SCEVAddRecExpr>(part);
           return index && !nest.contains(index->getLoop());
         });
}

std::optional<uint64_t> Unroller::getUnrolledSize(Loop &loop, const Loop &nest,
                                                  uint64_t tripLimit) {
  // The header of a `for` loop runs once more than its body.
  uint64_t trips = evolution.getSmallConstantMaxTripCount(&loop);
  if (trips == 0 ||
      !is_contained({loop.getHeader(), loop.getLoopLatch()},
                    loop.getExitingBlock()) ||
      !isFixedBy(evolution.getBackedgeTakenCount(&loop), nest))
    return std::nullopt;
  trips -= loop.getExitingBlock() != loop.getLoopLatch();
  if (trips > tripLimit || (&loop == &nest && trips % fewestLanes == 0))
    return std::nullopt;

  uint64_t size = 0;
  for (BasicBlock *block : loop.blocks())
    if (loops.getLoopFor(block) == &loop)
      size += block->size();
  for (Loop *inner : loop) {
    std::optional<uint64_t> part = getUnrolledSize(*inner, nest, tripLimit);
    if (!part)
      return std::nullopt;
    size += *part;
  }
  return size * trips <= maxNestSize ? std::optional(size * trips)
                                     : std::nullopt;
}

/// Whether the index of `nest` walks `access` through a local array or a
/// constant table.
bool Unroller::indexesTable(Instruction &access, const Loop &nest) {
  Value *pointer = getLoadStorePointerOperand(&access);
  if (!pointer || nest.isLoopInvariant(pointer))
    return false;
  const Value *array = getUnderlyingObject(pointer);
  const auto *table = dyn_cast<GlobalVariable>(array);
  if (!isa<AllocaInst>(array) &&
      !(table && table->isConstant() && table->hasDefinitiveInitializer()))
    return false;
  const SCEV *offset = evolution.removePointerBase(evolution.getSCEV(pointer));
  return isFixedBy(offset, nest) &&
         SCEVExprContains(offset, [&](const SCEV *part) {
           const auto *index = dyn_cast<SCEVAddRecExpr>(part);
           return isa<SCEVUnknown>(part) ||
                  (index && index->getLoop() == &nest);
         });
}

/// Whether `nest` adds to a sum that the loop around it carries. The two make a
/// product, whose register tile needs the body small.
static bool continuesSum(const Loop &nest) {
  return any_of(nest.getHeader()->phis(), [&](const PHINode &sum) {
    auto *start = dyn_cast<PHINode>(
        sum.getIncomingValueForBlock(nest.getLoopPreheader()));
    return start && start->getParent() == nest.getParentLoop()->getHeader() &&
           start->getType()->isFloatingPointTy();
  });
}

/// Whether LLVM may compute `inst` in another way than the library does, once
/// its arguments are constants.
static bool mayRoundOtherwise(const Instruction &inst) {
  const auto *call = dyn_cast<CallBase>(&inst);
  if (!call || !call->getType()->isFloatingPointTy() ||
      !call->getCalledFunction())
    return false;
  StringRef name = call->getCalledFunction()->getName();
  name.consume_front("llvm.");
  return none_of(ArrayRef<StringRef>{"ceil", "copysign", "fabs", "floor", "fma",
                                     "fmin", "fmuladd", "max", "min",
                                     "nearbyint", "rint", "round", "sqrt",
                                     "trunc"},
                 [&](StringRef exact) { return name.starts_with(exact); });
}

bool Unroller::isWorthUnrolling(Loop &nest) {
  if (nest.isOutermost() || !nest.isLoopSimplifyForm() || growth > maxGrowth)
    return false;
  std::optional<uint64_t> size = getUnrolledSize(nest, nest, maxTrips);
  if (!size)
    return false;
  bool hasTable = false;
  bool hasEffects = false;
  for (BasicBlock *block : nest.blocks()) {
    for (Instruction &inst : *block) {
      if (isOpaqueCall(inst) || mayRoundOtherwise(inst))
        return false;
      hasTable |= indexesTable(inst, nest);
      hasEffects |= inst.mayWriteToMemory() && !isHint(inst);
    }
  }
  if (!hasTable && (hasEffects || continuesSum(nest) ||
                    !getUnrolledSize(nest, nest, maxWindow)))
    return false;
  growth += *size;
  return true;
}

/// Unrolls from the outside in, since inner bounds may depend on outer indices.
void Unroller::unroll(Loop &loop) {
  Loop *parent = loop.getParentLoop();
  SmallPtrSet<Loop *, 8> siblings(from_range, parent->getSubLoops());
  siblings.erase(&loop);
  UnrollLoopOptions options{};
  options.Count = evolution.getSmallConstantTripCount(&loop);
  if (options.Count == 0 ||
      UnrollLoop(&loop, options, &loops, &evolution, &dominators, &assumptions,
                 &target, &remarks,
                 /*PreserveLCSSA=*/true) != LoopUnrollResult::FullyUnrolled)
    return;
  for (Loop *copy : to_vector(parent->getSubLoops()))
    if (!siblings.contains(copy))
      unroll(*copy);
}

void Unroller::visit(Loop &loop) {
  if (isWorthUnrolling(loop))
    return unroll(loop);
  for (Loop *inner : to_vector(loop.getSubLoops()))
    visit(*inner);
}

bool Unroller::run() {
  for (Loop *nest : to_vector(loops)) {
    simplifyLoop(nest, &dominators, &loops, &evolution, &assumptions, nullptr,
                 /*PreserveLCSSA=*/false);
    formLCSSARecursively(*nest, dominators, &loops, &evolution);
    visit(*nest);
  }
  return growth > 0;
}

bool unrollShortLoops(Function &function, FunctionAnalysisManager &manager) {
  bool isChanged = Unroller(function, manager).run();
  manager.invalidate(function, PreservedAnalyses::none());
  return isChanged;
}

} // namespace llvm::nu
