//===- ApplyDirectives.cpp - Honours the directives in a region -----------===//

#include "Nu/Transforms/ApplyDirectives.h"

#include "../Inspection.h"
#include "Directives.h"

#include "Nu/Analysis/Invariance.h"
#include "Nu/Dialect/Directives.h"
#include "Nu/Dialect/FusedLoops.h"
#include "Nu/Dialect/Utils.h"
#include "Nu/Transforms/Generate.h"

#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::nu;

/// The most copies that `varies` and `unswitch` may make of one loop.
constexpr int64_t maxVersions = 64;

SmallVector<DirectiveOp> nu::getDirectivesOn(DoOp loop) {
  return llvm::filter_to_vector(
      loop->getBlock()->getOps<DirectiveOp>(),
      [&](DirectiveOp op) { return op.getLoop() == loop; });
}

std::string Request::toString() const {
  SmallVector<std::string> arguments = llvm::map_to_vector(
      numbers, [](int64_t number) { return std::to_string(number); });
  llvm::append_range(arguments,
                     llvm::map_range(names, std::mem_fn(&StringRef::str)));
  if (!isBuiltInDirective(name))
    std::ranges::rotate(arguments, arguments.begin() + numbers.size());
  return arguments.empty()
             ? name.str()
             : (name + "(" + llvm::join(arguments, ", ") + ")").str();
}

std::optional<std::string> nu::checkOrder(const Request &request) {
  int64_t count = std::ssize(request.numbers);
  if (request.name != "interchange" ||
      llvm::all_of(llvm::seq(count), [&](int64_t position) {
        return llvm::is_contained(request.numbers, position + 1);
      }))
    return std::nullopt;
  return llvm::formatv("'interchange' takes each number from 1 to {0} once",
                       count);
}

static Request getRequest(DirectiveOp op) {
  return {op.getName(), llvm::to_vector(op.getNumbers()),  op.getNameList(), {},
          nullptr,      op->hasAttr(wherePossibleAttrName)};
}

static std::string describe(DirectiveOp op) {
  return op.getValue() ? op.getName().str() : getRequest(op).toString();
}

static Remark refuse(DirectiveOp op, const Remark &reason) {
  DoOp loop = op.getLoop();
  std::string directive = describe(op);
  Remark error{loop.getLoc(),
               llvm::formatv("cannot apply '{0}' to loop '{1}'", directive,
                             loop.getLabel()),
               {reason}};
  llvm::append_range(error.notes, std::exchange(error.notes[0].notes, {}));
  return error;
}

static Remark refuse(const Director &director, DirectiveOp op,
                     const Remark &reason) {
  Remark error = refuse(op, reason);
  SmallVector<LoopId> roots = director.getRoots();
  if (op.getName() != "interchange" || !op.getNumbers().empty() ||
      roots.empty())
    return error;
  if (SmallVector<LoopId> inner = director.getLoopsAt(roots[0], 1);
      !inner.empty())
    error.text = llvm::formatv("cannot interchange loops '{0}' and '{1}'",
                               director.schedule[roots[0]].name,
                               director.schedule[inner.back()].name);
  return error;
}

/// What is wrong with the directives of `region` whatever its dependences.
static Refusal checkPlaces(RegionOp region) {
  for (DirectiveOp op : collect<DirectiveOp>(region)) {
    DoOp loop = op.getLoop();
    if (!loop)
      return Remark{op.getLoc(),
                    llvm::formatv("'{0}' has no loop under it", op.getName())};
    ArrayRef<int64_t> numbers = op.getNumbers();
    if (std::optional<std::string> fault = checkOrder(getRequest(op)))
      return Remark{op.getLoc(), *fault};
    if (op.getName() == "distribute" && !numbers.empty() &&
        !findOrAddCut(*loop.getBody(), numbers[0]))
      return refuse(
          op, {loop.getLoc(),
               llvm::formatv("its body has no statement {0}", numbers[0])});
  }
  return std::nullopt;
}

namespace {

/// Works on copies of a region, which it replaces with their scheduled code.
class Applier {
public:
  explicit Applier(const Machine &machine) : machine(machine) {}

  /// `done` tells at run time whether the scheduled code has run.
  Refusal apply(RegionOp region, Value &done);

private:
  Refusal versionRegion(RegionOp region, DirectiveOp op,
                        const Versions &versions, Value &done);
  Refusal takeSteps(Director &director);
  Refusal schedule(RegionOp region, Value &done);
  Refusal applyToInnerLoops(ArrayRef<Operation *> code);

  const Machine &machine;
  int64_t versionsLeft = maxVersions;
};

} // namespace

/// Makes versions of the whole region, so that each gets a model of its own.
Refusal Applier::versionRegion(RegionOp region, DirectiveOp op,
                               const Versions &versions, Value &done) {
  op.erase();
  // Only what the choice needs leaves, since the rest may follow from it.
  SetVector<Operation *> needed;
  needed.insert(versions.value.getDefiningOp());
  for (size_t next = 0; next < needed.size(); ++next)
    if (needed[next] && region->isProperAncestor(needed[next]))
      for (Value operand : needed[next]->getOperands())
        needed.insert(operand.getDefiningOp());
  Invariance invariance(region);
  for (Operation *invariant : invariance.getOps())
    if (needed.contains(invariant))
      invariant->moveBefore(region);

  Refusal refusal;
  ImplicitLocOpBuilder builder(region.getLoc(), region);
  done = emitVersions(builder, versions, builder.getI1Type(),
                      [&](std::optional<int64_t> constant) {
                        Value own = arith::ConstantIntOp::create(builder, 0, 1);
                        if (!refusal) {
                          auto copy = cast<RegionOp>(builder.clone(*region));
                          specialize(copy, versions.value, constant);
                          refusal = apply(copy, own);
                        }
                        return SmallVector<Value>{own};
                      })[0];
  region.erase();
  return refusal;
}

Refusal Applier::takeSteps(Director &director) {
  // `reduce` only permits, and so holds for all the other directives.
  SmallVector<LoopDirective> directives;
  for (LoopDirective directive :
       llvm::reverse(director.schedule.getModel().directives))
    directives.insert(directive.op.getName() == "reduce" ? directives.begin()
                                                         : directives.end(),
                      directive);
  const SourceLoop *current = nullptr;
  for (auto [op, loop, value] : directives) {
    bool isFirst =
        std::exchange(current, op.getName() == "reduce" ? nullptr : loop) !=
        loop;
    if (isFirst)
      director.moveTo(loop);
    Request request = getRequest(op);
    request.value = value;
    request.source = loop;
    Refusal reason = director.honour(request);
    if (!reason)
      continue;
    // Under other bounds, an earlier directive might be the one that is
    // refused.
    reason->dependsOnBounds |= !isFirst;
    Remark error = refuse(director, op, *reason);
    // Advice that suits one version of a nest may be refused in the next.
    if (versionsLeft < maxVersions || director.hasFault)
      return error;
    if (std::optional<Remark> advice =
            findAdvice(director, request, op.getLoc(), isFirst))
      error.notes.push_back(*advice);
    return error;
  }
  return std::nullopt;
}

/// Gives `loop`, which stayed inside a statement, a region of its own. There
/// its bounds are parameters.
static RegionOp enclose(DoOp loop) {
  SmallVector<DirectiveOp> directives = getDirectivesOn(loop);
  // What `fuse` merges must come along, with the code in between.
  int64_t count = 1;
  for (DirectiveOp op : directives)
    if (op.getName() == "fuse")
      count += countFusedLoops(op.getNumbers()) - 1;
  SmallVector<Operation *> members(directives.begin(), directives.end());
  for (Operation *op = loop;
       op && count > 0 && !op->hasTrait<OpTrait::IsTerminator>();
       op = op->getNextNode()) {
    if (op->getNumResults() > 0 && !isPure(op))
      break;
    count -= isa<DoOp>(op);
    if (op->getNumResults() == 0)
      members.push_back(op);
  }

  OpBuilder builder(members.back());
  auto region = RegionOp::create(builder, loop.getLoc());
  Block &body = region.getRegion().emplaceBlock();
  for (Operation *op : members)
    op->moveBefore(&body, body.end());

  SetVector<Value> used;
  getUsedValuesDefinedAbove(region.getRegion(), used);
  for (Value value : used) {
    if (auto local = value.getDefiningOp<LocalOp>())
      placeOnStack(local);
    // The guard around it has kept the arrays apart.
    else if (auto view = value.getDefiningOp<ViewOp>()) {
      auto copy = cast<ViewOp>(builder.clone(*view));
      copy->moveBefore(region);
      copy.setNoalias(true);
      replaceAllUsesInRegionWith(view, copy, region.getRegion());
    }
  }
  return region;
}

/// Replaces `original` with a fallback that runs it, without its directives.
static FallbackOp turnIntoFallback(RegionOp original, Value done) {
  original.walk([](Operation *op) {
    if (isa<DirectiveOp, CutOp>(op))
      op->erase();
  });
  OpBuilder builder(original);
  auto fallback = FallbackOp::create(builder, original.getLoc(), done);
  fallback.getRegion().takeBody(original.getRegion());
  original.erase();
  return fallback;
}

Refusal Applier::applyToInnerLoops(ArrayRef<Operation *> code) {
  for (Operation *root : code) {
    // Each round removes the directives of one nest.
    while (true) {
      DirectiveOp next;
      root->walk<WalkOrder::PreOrder>([&](DirectiveOp op) {
        next = op;
        return WalkResult::interrupt();
      });
      if (!next)
        break;
      RegionOp original = enclose(next.getLoop());
      Value done;
      if (Refusal refusal =
              apply(cast<RegionOp>(OpBuilder(original).clone(*original)), done))
        return refusal;
      turnIntoFallback(original, done);
    }
  }
  return std::nullopt;
}

Refusal Applier::schedule(RegionOp region, Value &done) {
  SmallVector<DirectiveOp> all = collect<DirectiveOp>(region);
  auto explain = [&](const Remark &reason) {
    return all.empty()
               ? Remark{region.getLoc(), "cannot transform this nest", {reason}}
               : refuse(all.front(), reason);
  };
  // What a kernel is to copy needs bounds.
  std::optional<Inspection> inspection;
  Model model(region);
  if (llvm::any_of(all, [&](DirectiveOp op) {
        return op.getName() == "nuwork" ||
               (machine.hasDevice && !isBuiltInDirective(op.getName()));
      }))
    model.inspected = inspection.emplace(region, /*isForKernels=*/true).bounds;
  if (Refusal refusal = buildModel(model))
    return explain(*refusal);
  // A region of its own would not help a loop that stands first in this one.
  for (DirectiveOp op : region.getBody()->getOps<DirectiveOp>())
    if (llvm::none_of(
            model.directives,
            [&](const LoopDirective &known) { return known.op == op; }) &&
        llvm::all_of(op.getLoop()->getOperands(),
                     [invariance = Invariance(region)](Value bound) {
                       return invariance.contains(bound);
                     }))
      return refuse(
          op, {op.getLoop().getLoc(), "its bounds are too complex to analyse"});

  Dependences dependences;
  Director director(Schedule(model, dependences), machine);
  if (makeScan(director))
    return schedule(region, done);
  if (Refusal refusal = takeSteps(director))
    return refusal;
  Operation *before = region->getPrevNode();
  FallbackOp fallback;
  if (Refusal refusal =
          generate(director.schedule, SmallSizes::FollowSchedule, fallback))
    return explain(*refusal);

  SmallVector<Operation *> code;
  for (Operation *op = fallback->getPrevNode(); op != before;
       op = op->getPrevNode())
    code.push_back(op);
  done = fallback.getDone();
  fallback.erase();
  return applyToInnerLoops(code);
}

Refusal Applier::apply(RegionOp region, Value &done) {
  // A rewrite may copy or erase other directives, so each starts a new search.
  while (true) {
    SmallVector<DirectiveOp> all = collect<DirectiveOp>(region);
    auto found = llvm::find_if(llvm::reverse(all), [](DirectiveOp op) {
      return llvm::is_contained({"distribute_if", "unswitch", "varies"},
                                op.getName());
    });
    if (found == all.rend())
      break;
    DirectiveOp op = *found;
    if (op.getName() == "distribute_if") {
      if (Refusal reason = distributeIf(op))
        return refuse(op, *reason);
      continue;
    }
    Versions versions;
    if (Refusal reason = findVersions(op, versions))
      return refuse(op, *reason);
    if ((versionsLeft -= std::ssize(versions.constants)) < 0)
      return refuse(op,
                    {op.getLoc(),
                     llvm::formatv("the nest would have more than {0} versions",
                                   maxVersions)});
    if (versions.constants.empty())
      op.erase();
    else if (Invariance(region).contains(versions.value))
      return versionRegion(region, op, versions, done);
    else
      versionLoop(op, versions);
  }
  countIterations(region);
  mergeLoadsOfReduced(region);
  return schedule(region, done);
}

Outcome nu::applyDirectives(RegionOp region, const Machine &machine) {
  Operation *before = region->getPrevNode();
  auto copy = cast<RegionOp>(OpBuilder(region).clone(*region));
  llvm::for_each(collect<DoOp>(copy), splitLevels);
  Value done;
  Refusal error = checkPlaces(copy);
  SmallVector<DirectiveOp> directives = collect<DirectiveOp>(copy);
  for (DirectiveOp op : llvm::reverse(directives))
    if (Refusal reason = error ? std::nullopt : startUserDirective(op))
      error = refuse(op, *reason);
  if (!error)
    error = Applier(machine).apply(copy, done);
  if (error) {
    while (region->getPrevNode() != before)
      region->getPrevNode()->erase();
    return {.error = error};
  }

  SmallVector<Remark> remarks;
  for (DoOp loop : collect<DoOp>(region)) {
    SmallVector<std::string> texts;
    for (DirectiveOp op : getDirectivesOn(loop))
      texts.push_back(describe(op));
    if (!texts.empty())
      remarks.push_back(
          {loop.getLoc(), "as directed: " + llvm::join(texts, " ")});
  }
  if (machine.hasDevice &&
      llvm::all_of(collect<DirectiveOp>(region), [](DirectiveOp op) {
        return op.getName() != "nuwork" && isBuiltInDirective(op.getName());
      }))
    remarks.push_back(
        {region.getLoc(), "not offloaded: it has directives, but no 'nuwork'"});
  return {turnIntoFallback(region, done), remarks};
}
