//===- Reductions.cpp - Sums whose order is free --------------------------===//

#include "Scheduler.h"

#include "Nu/Analysis/Reductions.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::nu;

static bool isNeverNegativeZero(Value value) {
  Operation *op = value.getDefiningOp();
  return isa_and_nonnull<math::AbsFOp, arith::SIToFPOp, arith::UIToFPOp>(op) ||
         (isa_and_nonnull<arith::MulFOp>(op) &&
          op->getOperand(0) == op->getOperand(1));
}

/// Whether `select` takes a term only if that beats the extremum so far. It
/// then ignores a NaN among the terms, and keeps one that it starts from.
static bool takesBetterTerm(arith::SelectOp select) {
  auto test = select.getCondition().getDefiningOp<arith::CmpFOp>();
  return test && isNeverNegativeZero(select.getTrueValue()) &&
         llvm::is_contained(
             {arith::CmpFPredicate::OGT, arith::CmpFPredicate::OLT},
             test.getPredicate());
}

/// Whether every order of the updates by `op` gives the same bits. For reals,
/// that rules out ties between the two zeros, and a NaN that only some orders
/// keep.
static bool isExact(Operation *op) {
  if (op->getResult(0).getType().isIntOrIndex() ||
      isa<arith::MaximumFOp, arith::MinimumFOp>(op))
    return true;
  if (auto select = dyn_cast<arith::SelectOp>(op))
    return takesBetterTerm(select);
  return isa<arith::MaxNumFOp, arith::MinNumFOp>(op) &&
         llvm::any_of(op->getOperands(), isNeverNegativeZero);
}

bool nu::freeReductions(Scheduler &scheduler, LoopId loop) {
  llvm::MapVector<StringRef, SmallVector<Operation *>> chains;
  for (const Leaf &leaf : scheduler.getLeaves(loop))
    for (const Access &access : leaf.statement->accesses)
      if (access.isWrite && !access.reduction)
        if (std::optional<Update> update =
                findUpdate(*leaf.statement, access.array))
          chains[access.array->name].append(update->chain);
  auto isFree = [](ArrayRef<Operation *> chain) {
    // A comparison and `fmax` treat a NaN differently.
    return llvm::all_of(chain, [&](Operation *op) {
      return allowsReassociation(op) ||
             (isExact(op) && (op->getResult(0).getType().isIntOrIndex() ||
                              op->getName() == chain[0]->getName()));
    });
  };
  bool isFreed = false;
  for (auto &[name, chain] : chains)
    isFreed |=
        isFree(chain) && scheduler.apply(Primitive::Reduce, loop, {}, name);
  return isFreed;
}

bool nu::foldsEverything(const Profile &profile, unsigned level) {
  return llvm::any_of(profile.getAccesses(), [&](const Access &access) {
    return access.isWrite &&
           llvm::all_of(profile.getLoops(level), [&](LoopId loop) {
             return profile.getMotion(access, loop) == Motion::Still;
           });
  });
}

bool nu::shareReduction(Scheduler &scheduler, LoopId loop) {
  unsigned level = scheduler.getNode(loop).getLevel();
  SmallVector<Profile, 1> profiles = scheduler.getMainProfiles(loop);
  if (scheduler.isInParallel(loop) ||
      profiles[0].getTrips(loop) < minIterationsOnThreads ||
      llvm::none_of(scheduler.getLeaves(loop), [&](const Leaf &leaf) {
        return foldsEverything(scheduler.getProfile(leaf), level);
      }))
    return false;

  return scheduler.attempt([&] {
    if (!freeReductions(scheduler, loop))
      return false;
    // LLVM vectorises the other reductions, in each strip.
    bool hasRealExtremum =
        llvm::any_of(scheduler.getLeaves(loop), [](const Leaf &leaf) {
          return llvm::any_of(leaf.statement->accesses,
                              [](const Access &access) {
                                using enum arith::AtomicRMWKind;
                                return llvm::is_contained(
                                    {minnumf, maxnumf, minimumf, maximumf},
                                    access.reduction.value_or(addi));
                              });
        });
    LoopId inner = profiles[0].getLoops().back();
    if (hasRealExtremum && 2 * profiles[0].getVectorCycles(inner, level) <
                               profiles[0].getScalarCycles(true))
      scheduler.apply(Primitive::Vectorize, inner, 2 * profiles[0].getLanes());
    if (!scheduler.share(loop))
      return false;
    if (!hasRealExtremum && !foldsEverything(profiles[0], level))
      scheduleBody(scheduler, scheduler.getNode(loop));
    return true;
  });
}
