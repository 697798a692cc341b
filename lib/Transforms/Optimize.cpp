//===- Optimize.cpp - Model, schedule and regenerate a region -------------===//

#include "Nu/Transforms/Optimize.h"

#include "ChosenNeighbours.h"
#include "Inspection.h"
#include "Report.h"

#include "Nu/Dialect/Atomics.h"
#include "Nu/Dialect/Utils.h"
#include "Nu/Transforms/ApplyDirectives.h"
#include "Nu/Transforms/AutoSchedule.h"
#include "Nu/Transforms/Generate.h"

#include "llvm/Support/TimeProfiler.h"

using namespace mlir;
using namespace mlir::nu;

static Outcome refuse(const Remark &reason) {
  return {nullptr, {{reason.loc, "left as written: " + reason.text}}};
}

static Remark describeSteps(Location loc, ArrayRef<Step> steps) {
  return {loc,
          "schedule: " +
              llvm::join(llvm::map_range(steps, std::mem_fn(&Step::toString)),
                         "; ")};
}

namespace {

/// A region's model for schedules that are not directives.
class AutomaticModel {
public:
  /// Inspects the data of a region that has no model otherwise, unless a device
  /// may hold that data.
  Refusal build(RegionOp region, const Machine &machine);

  Schedule getSchedule() { return {*model, dependences}; }

private:
  Refusal tryToBuild(RegionOp region, ArrayRef<std::array<Value, 3>> inspected);

  std::optional<Inspection> inspection;
  std::unique_ptr<Model> model;
  Dependences dependences;
};

} // namespace

Refusal AutomaticModel::tryToBuild(RegionOp region,
                                   ArrayRef<std::array<Value, 3>> inspected) {
  llvm::TimeTraceScope timer("NuModel");
  model = std::make_unique<Model>(region);
  model->favorsLikelySizes = true;
  model->inspected.assign(inspected);
  return buildModel(*model);
}

Refusal AutomaticModel::build(RegionOp region, const Machine &machine) {
  if (!machine.hasDevice)
    splitChosenLoads(region);
  Refusal refusal = tryToBuild(region, {});
  if (!refusal || model->statements.empty() || model->isl.hasFailed() ||
      machine.hasDevice)
    return refusal;
  ArrayRef<std::array<Value, 3>> bounds = inspection.emplace(region).bounds;
  return bounds.empty() ? refusal : tryToBuild(region, bounds);
}

static Outcome replay(RegionOp region, const NestSchedule &given,
                      const Machine &machine) {
  auto fail = [&](Location loc, const Twine &action, const Remark &reason) {
    return Outcome{
        .error = Remark{
            loc,
            ("cannot " + action + " the nest at " + given.getPlace()).str(),
            {reason}}};
  };
  Location loc = region.getLoc();
  if (contains<DirectiveOp>(region))
    return fail(given.locs[0], "schedule",
                {loc, "it has directives of its own"});
  if (given.steps.empty())
    return refuse({loc, "its schedule has no steps"});
  AutomaticModel model;
  if (Refusal refusal = model.build(region, machine))
    return fail(given.locs[0], "schedule", *refusal);
  Schedule schedule = model.getSchedule();
  for (auto [step, line] :
       llvm::zip_equal(given.steps, llvm::drop_begin(given.locs)))
    if (Refusal refusal = applyStep(schedule, step))
      return fail(line, "apply '" + step.toString() + "' to", *refusal);

  Outcome outcome;
  if (Refusal refusal =
          generate(schedule,
                   given.skipsSmallSizes ? SmallSizes::RunOriginal
                                         : SmallSizes::FollowSchedule,
                   outcome.fallback, given.probe))
    return fail(given.locs[0], "schedule", *refusal);
  outcome.remarks = {describeSteps(loc, given.steps)};
  return outcome;
}

static Refusal scheduleAutomatically(RegionOp region, const Machine &machine,
                                     Outcome &outcome) {
  AutomaticModel built;
  if (Refusal refusal = built.build(region, machine))
    return refusal;
  Schedule schedule = built.getSchedule();
  const Model &model = schedule.getModel();
  SmallVector<Step> steps = autoSchedule(schedule, machine);
  outcome.remarks = describeSchedule(schedule);
  if (model.isl.hasFailed())
    return model.getBudgetRefusal();
  if (machine.hasDevice)
    if (Refusal refusal = checkOffload(schedule, machine))
      return refusal;
  if (!gainsAnything(schedule))
    return std::nullopt;

  Location loc = region.getLoc();
  if (Refusal refusal =
          generate(schedule, SmallSizes::RunOriginal, outcome.fallback))
    return refusal;
  outcome.remarks.push_back(describeSteps(loc, steps));
  outcome.steps = steps;
  outcome.isScalar =
      !machine.hasDevice &&
      llvm::none_of(schedule.leaves, std::mem_fn(&Leaf::getVectorLane));
  return std::nullopt;
}

/// What cannot go to the device is scheduled for the host.
static Outcome offloadIfPossible(RegionOp region, Machine machine) {
  Outcome outcome;
  Refusal refusal = scheduleAutomatically(region, machine, outcome);
  if (!refusal)
    return outcome;
  if (!std::exchange(machine.hasDevice, false))
    return refuse(*refusal);
  outcome = offloadIfPossible(region, machine);
  if (outcome.fallback)
    outcome.remarks.push_back(
        {refusal->loc, "not offloaded: " + refusal->text});
  return outcome;
}

Outcome nu::optimizeRegion(RegionOp region, const OptimizeOptions &options) {
  if (options.given)
    return replay(region, *options.given, options.machine);
  if (contains<DirectiveOp>(region))
    return applyDirectives(region, options.machine);
  // Threads that contend for a cell may be slower than one.
  if (options.isAutomatic &&
      llvm::any_of(collect<StoreOp>(region), getAtomicKind))
    return refuse(
        {region.getLoc(), "it has an atomic update, and no directive"});
  return options.isAutomatic ? offloadIfPossible(region, options.machine)
                             : Outcome();
}
