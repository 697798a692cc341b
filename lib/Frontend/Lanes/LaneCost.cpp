//===- LaneCost.cpp - Whether lanes pay -----------------------------------===//

#include "LaneCost.h"

#include "../Effects.h"
#include "Piece.h"

#include "Nu/Target/VectorMath.h"

#include "llvm/Analysis/VectorUtils.h"

namespace llvm::nu::lanes {

/// Cycles, at the throughput of recent x86 cores.
constexpr double arithmeticCycles = 0.4, integerCycles = 0.15,
                 accessCycles = 0.4, divisionCycles = 4.5, callCycles = 25,
                 branchCycles = 1.5, vectorCycles = 0.6, laneCycles = 0.8;
constexpr double unknownTrips = 32;

bool isSquareRoot(const CallInst &call) {
  return is_contained({"sqrt", "sqrtf"}, call.getCalledOperand()->getName()) &&
         !call.isNoBuiltin();
}

Intrinsic::ID getVectorForm(const CallInst &call,
                            const Divergence &divergence) {
  Intrinsic::ID id = call.getIntrinsicID();
  if (call.getType()->isFloatingPointTy())
    return is_contained({Intrinsic::sqrt, Intrinsic::fma, Intrinsic::fmuladd,
                         Intrinsic::fabs, Intrinsic::copysign,
                         Intrinsic::minnum, Intrinsic::maxnum,
                         Intrinsic::minimum, Intrinsic::maximum,
                         Intrinsic::floor, Intrinsic::ceil, Intrinsic::trunc,
                         Intrinsic::rint, Intrinsic::nearbyint,
                         Intrinsic::round, Intrinsic::roundeven},
                        id)
               ? id
               : mlir::nu::getVectorMathIntrinsic(call);
  auto mustNotVary = [&](const Use &use) {
    return isVectorIntrinsicWithScalarOpAtArg(id, use.getOperandNo(),
                                              nullptr) &&
           divergence.varies(use);
  };
  return isTriviallyVectorizable(id) && none_of(call.args(), mustNotVary)
             ? id
             : Intrinsic::not_intrinsic;
}

static bool isLibraryCall(const Instruction &inst,
                          const Divergence &divergence) {
  const auto *call = dyn_cast<CallInst>(&inst);
  return inst.getOpcode() == Instruction::FRem ||
         (call && !isHint(inst) && !Piece::isExit(inst) &&
          !isSquareRoot(*call) && !getVectorForm(*call, divergence));
}

static bool isApproximated(const Instruction &inst) {
  const auto *call = dyn_cast<CallInst>(&inst);
  return call && mlir::nu::getVectorMathIntrinsic(*call);
}

static bool isDivision(const Instruction &inst) {
  const auto *call = dyn_cast<CallInst>(&inst);
  return inst.getOpcode() == Instruction::FDiv ||
         (inst.isIntDivRem() && !isa<Constant>(inst.getOperand(1))) ||
         (call &&
          (isSquareRoot(*call) || call->getIntrinsicID() == Intrinsic::sqrt));
}

static double getScalarCycles(const Instruction &inst,
                              const Divergence &divergence) {
  if (isHint(inst) || isa<PHINode, GetElementPtrInst, FreezeInst>(inst))
    return 0;
  if (isLibraryCall(inst, divergence) || inst.isAtomic() ||
      isApproximated(inst))
    return callCycles;
  if (isDivision(inst))
    return divisionCycles;
  if (isAccess(inst))
    return accessCycles;
  if (inst.isTerminator() && divergence.varies(&inst))
    return branchCycles;
  return inst.getType()->isFloatingPointTy() || isa<FCmpInst>(inst)
             ? arithmeticCycles
             : integerCycles;
}

/// Whether `inst` only serves to compute addresses, which lanes do otherwise.
static bool isAddressing(Instruction &inst) {
  return isa<GetElementPtrInst>(inst) ||
         (inst.getType()->isIntegerTy() && !inst.mayReadFromMemory() &&
          reachesAddress(inst));
}

namespace {
class CostModel {
public:
  CostModel(const LaneModel &model, ArrayRef<Bundle> bundles,
            const mlir::nu::Machine &machine)
      : model(model), machine(machine),
        width(model.getWidth(machine.vectorBytes)) {
    for (const Bundle &bundle : bundles)
      for (Instruction *inst : bundle)
        bundleSizes[inst] = bundle.size();
    for (const Array &array : make_second_range(model.arrays))
      for (const Access &access : array.accesses)
        accesses[access.inst] = {&access, array.isCopied()};
  }

  LaneCost run();

private:
  double getVectorCycles(Instruction &inst);
  double getAccessCycles(Instruction &inst);
  double findBest(Loop &inner) const;
  bool leadsToLoop(BasicBlock *block) const;

  const LaneModel &model;
  const mlir::nu::Machine &machine;
  unsigned width;
  DenseMap<Instruction *, unsigned> bundleSizes;
  DenseMap<Instruction *, std::pair<const Access *, bool>> accesses;
  LaneCost cost;
};
} // namespace

double CostModel::getAccessCycles(Instruction &inst) {
  auto [access, isCopied] = accesses.at(&inst);
  bool isFull = model.divergence.isFull(inst.getParent());
  if (access->isStill() && !access->isWrite() && !isCopied)
    return accessCycles;
  if (isCopied ? access->isStill() : access->isContiguous())
    return (access->isWrite() ? 2 : 1) * vectorCycles *
           (isFull || machine.hasMaskedAccess ? 1 : 2);
  cost.isPlain = false;
  double perLane = (access->isWrite() ? 1.5 : 1) + (access->stride ? 0 : 0.5) +
                   (isFull ? 0 : 1);
  unsigned fields = std::max(bundleSizes.lookup(&inst), 1U);
  return width * laneCycles * perLane / fields + Log2_32(fields) * vectorCycles;
}

double CostModel::getVectorCycles(Instruction &inst) {
  double scalar = getScalarCycles(inst, model.divergence);
  bool varies = model.divergence.varies(&inst);
  if (model.ordered.contains(&inst)) {
    cost.isPlain = false;
    return width * (scalar + accessCycles);
  }
  if (isAccess(inst))
    return getAccessCycles(inst);
  if (Piece::isExit(inst) || isLibraryCall(inst, model.divergence) ||
      isApproximated(inst) ||
      (isa<CallInst>(inst) && inst.mayWriteToMemory() && !isHint(inst)))
    cost.isPlain = false;
  if (!varies || isAddressing(inst) || isHint(inst))
    return scalar;
  if (isLibraryCall(inst, model.divergence) ||
      (inst.isIntDivRem() && isDivision(inst)))
    return width * (scalar + 2);
  return isDivision(inst) || isApproximated(inst) ? 1.5 * scalar : vectorCycles;
}

bool CostModel::leadsToLoop(BasicBlock *block) const {
  return model.analyses.loops.isLoopHeader(block) ||
         any_of(model.divergence.getChildren(block),
                std::bind_front(&CostModel::leadsToLoop, this));
}

/// The least cycles for an iteration of `inner`, if it can have lanes.
double CostModel::findBest(Loop &inner) const {
  double best = HUGE_VAL;
  if (inner.getExitingBlock() != inner.getLoopLatch())
    return best;
  Promise none;
  LaneModel rival(inner, model.analyses, none);
  LaneCost other = CostModel(rival, {}, machine).run();
  unsigned trips =
      model.analyses.evolution.getSmallConstantMaxTripCount(&inner);
  return !rival.obstacle && (!trips || trips >= width)
             ? std::min(other.inLanes, other.withInnerLanes)
             : other.withInnerLanes;
}

LaneCost CostModel::run() {
  const Divergence &divergence = model.divergence;
  LoopInfo &loops = model.analyses.loops;
  cost.isPlain = model.loop.isInnermost();
  // How often each block runs for an iteration, and for a vector of them.
  DenseMap<BasicBlock *, std::pair<double, double>> runs;
  MapVector<Loop *, double> inside;
  for (BasicBlock *block : divergence.getPreorder()) {
    BasicBlock *parent = divergence.getParent(block);
    auto [scalarRuns, vectorRuns] = runs.lookup_or(parent, std::pair(1., 1.));
    bool isCoherent = divergence.isCoherent(block);
    if (parent && loops.isLoopHeader(block)) {
      unsigned known = model.analyses.evolution.getSmallConstantMaxTripCount(
          loops.getLoopFor(block));
      double trips =
          known ? std::min<double>(known, unknownTrips) : unknownTrips;
      scalarRuns *= trips;
      vectorRuns *= isCoherent ? trips : 1.5 * trips;
    } else if (parent &&
               !model.analyses.postDominators.dominates(block, parent) &&
               !leadsToLoop(block)) {
      scalarRuns /= 2;
      vectorRuns *= isCoherent ? 0.5 : 0.8;
    }
    runs[block] = {scalarRuns, vectorRuns};

    Loop *child = loops.getLoopFor(block);
    while (child != &model.loop && child->getParentLoop() != &model.loop)
      child = child->getParentLoop();
    for (Instruction &inst : *block) {
      inside[child] += scalarRuns * getScalarCycles(inst, divergence);
      if (!model.obstacle)
        cost.inLanes += vectorRuns * getVectorCycles(inst) / width;
    }
  }
  for (auto [loop, cycles] : inside) {
    cost.scalar += cycles;
    cost.withInnerLanes +=
        loop == &model.loop
            ? cycles
            : std::min(cycles,
                       runs.at(loop->getHeader()).first * findBest(*loop));
  }
  return cost;
}

LaneCost estimateCost(const LaneModel &model, ArrayRef<Bundle> bundles,
                      const mlir::nu::Machine &machine) {
  return CostModel(model, bundles, machine).run();
}

static const SCEV *estimateWork(const Loop &loop, const LaneModel &model) {
  constexpr uint64_t fewTrips = 4, manyTrips = 4096;
  ScalarEvolution &evolution = model.analyses.evolution;
  auto constant = [&](uint64_t value) {
    return evolution.getConstant(APInt(64, value));
  };
  double own = 1;
  for (BasicBlock *block : loop.blocks())
    if (model.analyses.loops.getLoopFor(block) == &loop)
      for (Instruction &inst : *block)
        own += getScalarCycles(inst, model.divergence);
  const SCEV *work = constant(own);
  for (Loop *inner : loop) {
    const SCEV *last = findLastIteration(*inner, model.loop, evolution);
    const SCEV *trips =
        last ? evolution.getUMinExpr(evolution.getAddExpr(last, constant(1)),
                                     constant(manyTrips))
             : constant(fewTrips);
    work = evolution.getAddExpr(
        work, evolution.getMulExpr(trips, estimateWork(*inner, model)));
  }
  return evolution.getUMinExpr(work, constant(INT32_MAX));
}

const SCEV *estimateWork(const LaneModel &model) {
  return estimateWork(model.loop, model);
}

} // namespace llvm::nu::lanes
