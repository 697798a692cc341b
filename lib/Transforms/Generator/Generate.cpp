//===- Generate.cpp - The one generator of code from a schedule -----------===//

#include "Nu/Transforms/Generate.h"

#include "Offloading.h"

#include "Nu/Analysis/Invariance.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/Support/SaveAndRestore.h"
#include "llvm/Support/TimeProfiler.h"

using namespace mlir;
using namespace mlir::nu;

/// Computes the region's invariants. The bounds of inspected values are zeros
/// until `emitInspected` has found them.
static void emitInvariants(Emission &emission) {
  ImplicitLocOpBuilder &builder = emission.builder;
  Invariance invariance(emission.model.region);
  for (Operation *op : invariance.getOps())
    builder.clone(*op, emission.invariants);
  for (auto [value, least, greatest] : emission.model.inspected)
    for (Value bound : {least, greatest})
      emission.invariants.map(
          bound, arith::ConstantOp::create(
                     builder, builder.getZeroAttr(bound.getType())));
}

static SmallVector<Value> emitParameters(Emission &emission,
                                         CheckedArithmetic &checked) {
  return llvm::map_to_vector(
      emission.model.parameters, [&](const Polynomial &parameter) {
        return checked.limit(checked.evaluate(parameter), maxParameter);
      });
}

static void emitViews(Emission &emission, CheckedArithmetic &checked) {
  ImplicitLocOpBuilder &builder = emission.builder;
  for (const PlacedLeaf &leaf : emission.plan.leaves) {
    for (const Access &access : leaf.statement.accesses) {
      const Array &array = *access.array;
      if (array.isScratch() || emission.views.contains(&array))
        continue;
      SmallVector<OpFoldResult> strides;
      for (const Term &term : array.dimensions)
        strides.push_back(getAsOpFoldResult(checked.evaluate(term.scale)));
      emission.views[&array] =
          ViewOp::create(builder, array.name, array.elementType,
                         emission.invariants.lookupOrDefault(array.base),
                         builder.getIndexAttr(array.offset), strides);
    }
  }
}

/// Emits the guard and the scheduled code, and tells whether that ran.
static Value emitGuarded(Emission &emission, CheckedArithmetic &checked,
                         SmallSizes smallSizes, std::optional<unsigned> probe) {
  emitViews(emission, checked);
  emitGuard(emission, checked);
  requireUncertainMemory(emission, checked);
  checked.explain("cells that it might touch cannot be copied to the device");
  Value done = emission.emitIfOrZero(checked.isValid(), [&] {
    Storage storage(emission);
    Value hasScratch = storage.allocate(smallSizes == SmallSizes::RunOriginal
                                            ? emitScratchLimit(emission)
                                            : nullptr);
    emission.emitIf(hasScratch, [&] {
      auto emit = [&] {
        emitLoops(emission, storage, emission.plan.getRoot(),
                  widen(emission.model.guard.assumed, 0));
      };
      if (probe)
        emitProbed(emission, *probe, emit);
      else
        emit();
      emitWriteBack(emission, storage);
    });
    storage.release();
    return hasScratch;
  });
  emission.emitIf(
      arith::XOrIOp::create(emission.builder, done,
                            emission.indices.getBool(true)),
      [&] { checked.emitFallback("it would need too much scratch memory"); });
  return done;
}

/// Runs the pass over the subscripts, and then `emit` with their bounds. The
/// pass follows the loops as they were raised, so it needs the rest of the
/// guard first.
static Value emitInspected(Emission &emission, CheckedArithmetic &checked,
                           function_ref<Value(CheckedArithmetic &)> emit) {
  emitGuard(emission, checked);
  Value isSafe = checked.isValid();
  emission.emitIf(arith::XOrIOp::create(emission.builder, isSafe,
                                        emission.indices.getBool(true)),
                  [&] { checked.emitFallback(""); });
  return emission.emitIfOrZero(isSafe, [&] {
    emission.builder.clone(*emission.model.inspected[0][1].getDefiningOp(),
                           emission.invariants);
    CheckedArithmetic bounded(emission);
    llvm::SaveAndRestore known(emission.indices.parameters,
                               emitParameters(emission, bounded));
    return emit(bounded);
  });
}

/// The emitters leave unused constants and subscripts behind.
static void eraseDeadOps(Block &block, Value kept) {
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block))) {
    for (Region &region : op.getRegions())
      for (Block &nested : region)
        eraseDeadOps(nested, kept);
    if (&op != kept.getDefiningOp() && op.getNumRegions() == 0 &&
        isOpTriviallyDead(&op))
      op.erase();
  }
}

static Refusal fillPlan(Plan &plan) {
  Refusal refusal = placeLeaves(plan);
  if (!refusal)
    refusal = layOutScratch(plan);
  if (!refusal)
    refusal = checkKernels(plan);
  const Model &model = plan.schedule.getModel();
  return model.isl.hasFailed() ? model.getBudgetRefusal() : refusal;
}

Refusal nu::checkBuffers(const Schedule &schedule) {
  Plan plan(schedule);
  return fillPlan(plan);
}

Refusal nu::generate(const Schedule &schedule, SmallSizes smallSizes,
                     FallbackOp &fallback, std::optional<unsigned> probe) {
  llvm::TimeTraceScope timer("NuGenerate");
  const Model &model = schedule.getModel();
  Plan plan(schedule);
  if (Refusal refusal = fillPlan(plan))
    return refusal;

  RegionOp region = model.region;
  Region code;
  Emission emission(plan, region.getLoc());
  emission.builder.createBlock(&code);
  CheckedArithmetic checked(emission);
  emitInvariants(emission);
  emission.indices.parameters = emitParameters(emission, checked);
  Value done;
  auto emitWith = [&](CheckedArithmetic &arithmetic) {
    return emitGuarded(emission, arithmetic, smallSizes, probe);
  };
  auto emit = [&] {
    return model.inspected.empty() ? emitWith(checked)
                                   : emitInspected(emission, checked, emitWith);
  };
  bool isOffloaded = hasKernels(schedule);
  if (smallSizes == SmallSizes::FollowSchedule) {
    done = isOffloaded
               ? emitOffloaded(emission, emission.indices.getBool(true), emit)
               : emit();
  } else {
    Value isLarge =
        isOffloaded ? emitFillsDevice(emission) : emitIsLarge(emission);
    if (matchPattern(isLarge, m_Zero()))
      return Remark{region.getLoc(), "it has too few iterations to gain"};
    done = isOffloaded
               ? emitOffloaded(emission, emitRepays(emission, isLarge), emit)
               : emission.emitIfOrZero(isLarge, emit);
  }
  if (model.isl.hasFailed())
    return model.getBudgetRefusal();

  eraseDeadOps(code.front(), done);
  region->getBlock()->getOperations().splice(region->getIterator(),
                                             code.front().getOperations());
  OpBuilder builder(region);
  fallback = FallbackOp::create(builder, region.getLoc(), done);
  fallback.getRegion().takeBody(region.getRegion());
  region.erase();
  return std::nullopt;
}
