//===- Trial.cpp - What Nu could make of a nest ---------------------------===//

#include "Trial.h"

#include "../Attempt.h"

#include "Nu/Analysis/Cost.h"
#include "Nu/Analysis/Legality.h"
#include "Nu/Transforms/Optimize.h"

#include "mlir/IR/Verifier.h"

#include "isl/aff.h"

namespace llvm::nu {

using mlir::nu::LoopId;
using mlir::nu::Model;
using mlir::nu::Schedule;
using mlir::nu::raising::RaisedCandidate;

//===----------------------------------------------------------------------===//
// Prospect
//===----------------------------------------------------------------------===//

bool Prospect::isAsGoodAs(const Prospect &other) const {
  return refusedDirectives <= other.refusedDirectives &&
         hasThreads >= other.hasThreads && hasVectors >= other.hasVectors &&
         (parallelLoops.size() >= other.parallelLoops.size() ||
          steps == other.steps);
}

bool Prospect::gainsOver(const Prospect &other) const {
  if (refusedDirectives != other.refusedDirectives)
    return refusedDirectives < other.refusedDirectives;
  if (hasThreads != other.hasThreads)
    return hasThreads;
  if (hasVectors != other.hasVectors)
    return hasVectors;
  return isWhole && other.isWhole && !steps.empty() && steps != other.steps &&
         parallelLoops.size() > other.parallelLoops.size();
}

std::string Prospect::describeGain(const Prospect &other) const {
  if (refusedDirectives < other.refusedDirectives)
    return "Its directives can be honoured.";
  SmallVector<StringRef> freed;
  for (StringRef name : parallelLoops)
    if (!is_contained(other.parallelLoops, name) && !is_contained(freed, name))
      freed.push_back(name);
  std::string text = "It is " + summary + ".";
  if (other.steps.size() > 2 * steps.size())
    text += formatv(" Its schedule shrinks from {0} steps to {1}.",
                    other.steps.size(), steps.size());
  if (freed.empty())
    return text;
  return (freed.size() == 1 ? "Loop " + listNames(freed) + " becomes"
                            : "Loops " + listNames(freed) + " become") +
         " parallel. " + text;
}

//===----------------------------------------------------------------------===//
// Trial
//===----------------------------------------------------------------------===//

/// Null unless `attempt` has led to valid code.
static RaisedCandidate *getRaised(Attempt &attempt) {
  auto *raised = std::get_if<RaisedCandidate>(&attempt.result);
  return raised && succeeded(mlir::verify(*raised->function)) ? raised
                                                              : nullptr;
}

/// Calls `visit` on each loop of `raised` as it is written.
static void forEachLoop(RaisedCandidate &raised, bool favorsLikelySizes,
                        function_ref<void(const Schedule &, LoopId)> visit) {
  Model model(raised.region);
  model.favorsLikelySizes = favorsLikelySizes;
  if (buildModel(model))
    return;
  mlir::nu::Dependences dependences;
  Schedule schedule(model, dependences);
  for (LoopId loop = 0; loop < schedule.getNumLoops(); ++loop)
    if (schedule.getNode(loop).size() > 0)
      visit(schedule, loop);
}

Prospect Trial::assessWhole(Loop &nest) {
  Prospect prospect;
  Attempt attempt(function, &nest, context);
  RaisedCandidate *raised = getRaised(attempt);
  if (auto *obstacle = std::get_if<Obstacle>(&attempt.result))
    prospect.summary = "left as written: " + obstacle->reason;
  if (!raised)
    return prospect;
  if (!raised->isDirected)
    forEachLoop(*raised, /*favorsLikelySizes=*/true,
                [&](const Schedule &schedule, LoopId loop) {
                  if (isIndependent(schedule, loop))
                    prospect.parallelLoops.push_back(schedule[loop].name);
                });
  mlir::nu::Machine chosen = machine;
  chosen.hasDevice &= raised->rowTables.empty();
  mlir::nu::Outcome outcome = optimizeRegion(raised->region, {chosen});
  prospect.isWhole = !outcome.error;
  if (outcome.error)
    prospect.summary = "refused: " + outcome.error->text;
  else if (!outcome.remarks.empty())
    prospect.summary = outcome.remarks.front().text;
  for (const mlir::nu::Remark &remark : reverse(outcome.remarks))
    if (StringRef(remark.text).starts_with("optimised"))
      prospect.summary = remark.text;
  using enum mlir::nu::Primitive;
  for (const mlir::nu::Step &step : outcome.steps) {
    prospect.hasThreads |=
        step.primitive == Parallel || step.primitive == Nuwork;
    prospect.hasVectors |= step.primitive == Vectorize;
    prospect.steps.push_back(step.toString());
  }
  return prospect;
}

/// As the optimiser does, this turns to the inner loops if the whole gains
/// nothing.
Prospect Trial::assess(Loop &nest) {
  bool isDirected = function.directed.isDirected(nest);
  bool isApart = !isDirected && function.directed.enclosesLoneLoop(nest);
  Prospect prospect = isApart ? Prospect() : assessWhole(nest);
  prospect.refusedDirectives = isDirected && !prospect.isWhole;
  if (isDirected || !prospect.steps.empty())
    return prospect;
  for (Loop *loop : nest) {
    Prospect inner = assess(*loop);
    if (inner.gainsOver(prospect) || inner.refusedDirectives > 0)
      prospect.summary = inner.summary;
    prospect.refusedDirectives += inner.refusedDirectives;
    prospect.hasThreads |= inner.hasThreads;
    prospect.hasVectors |= inner.hasVectors;
    prospect.steps.append(inner.steps);
  }
  // The bounds of this loop may lift a refusal.
  if (prospect.refusedDirectives > 0 && assessWhole(nest).isWhole)
    prospect.refusedDirectives = 0;
  return prospect;
}

/// The variable that `value` of a raised function holds, or nothing.
static StringRef getName(mlir::Value value) {
  while (isa_and_present<mlir::arith::ExtSIOp, mlir::arith::ExtUIOp,
                         mlir::arith::IndexCastOp>(value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  auto name = dyn_cast<mlir::NameLoc>(value.getLoc());
  return name && isa<mlir::BlockArgument>(value) ? name.getName().getValue()
                                                 : "";
}

/// `expression >= 0` in the names of the source, if it can be said in those.
static std::optional<Claim> toClaim(const isl::aff &expression,
                                    const Model &model) {
  if (expression.is_null() || isl_aff_dim(expression.get(), isl_dim_div) != 0)
    return std::nullopt;
  auto isSmall = [](std::optional<int64_t> number) {
    return number && std::abs(*number) <= mlir::nu::maxNumber;
  };
  std::optional<int64_t> constant =
      mlir::nu::toInteger(expression.constant_val());
  if (!isSmall(constant))
    return std::nullopt;
  mlir::nu::Polynomial sum = *constant;
  for (auto [position, parameter] : enumerate(model.parameters)) {
    std::optional<int64_t> factor =
        mlir::nu::toInteger(isl::manage(isl_aff_get_coefficient_val(
            expression.get(), isl_dim_param, static_cast<int>(position))));
    if (!isSmall(factor))
      return std::nullopt;
    sum = sum + parameter * *factor;
  }
  if (!sum.isValid() || sum.getDegree() != 1)
    return std::nullopt;
  Claim claim{Fact::Condition};
  for (const auto &[symbols, factor] : sum.getTerms()) {
    if (symbols.empty()) {
      claim.constant = factor;
      continue;
    }
    mlir::Value value = model.invariants.lookup(symbols.front());
    if (!value || getName(value).empty())
      return std::nullopt;
    claim.names.emplace_back(getName(value));
    claim.factors.push_back(factor);
  }
  // This is how the file of answers will give it back.
  return Claim::parse(claim.toString());
}

/// Whether `sizes` let every loop of `leaf` be as long as it can be now.
static bool keepsLoopsLong(const mlir::nu::Leaf &leaf, const isl::set &sizes) {
  mlir::nu::Leaf narrowed = leaf;
  narrowed.domain = leaf.domain.intersect_params(sizes);
  return !mlir::nu::isEmpty(narrowed.domain) &&
         all_of(seq<unsigned>(leaf.levels.size()), [&](unsigned level) {
           return getTripCount(narrowed, level) >=
                  std::min(getTripCount(leaf, level),
                           mlir::nu::unknownTripCount);
         });
}

SmallVector<Claim, 0> Trial::findConditions(Loop &nest) {
  constexpr size_t maxConditions = 8;
  SmallVector<Claim, 0> claims;
  Attempt attempt(function, &nest, context);
  RaisedCandidate *raised = getRaised(attempt);
  if (!raised)
    return claims;
  forEachLoop(
      *raised, /*favorsLikelySizes=*/false,
      [&](const Schedule &schedule, LoopId loop) {
        mlir::nu::Node node = schedule.getNode(loop);
        // To break one constraint on the sizes is to remove a case of a
        // dependence.
        auto propose = [&](const mlir::nu::Leaf &leaf, const isl::aff &holds) {
          mlir::nu::Constraint broken{mlir::nu::addConstant(holds.neg(), -1),
                                      false};
          std::optional<Claim> claim =
              toClaim(broken.expression, schedule.getModel());
          if (claim && claims.size() < maxConditions &&
              !is_contained(claims, *claim) &&
              keepsLoopsLong(leaf, broken.toSet().params()))
            claims.push_back(*claim);
        };
        for (const mlir::nu::Pairs &pairs :
             getPairs(schedule, node, node.getLevel())) {
          isl::set carried =
              pairs.wherePositive(pairs.getDistance(node.getLevel())).getSet();
          for (const isl::basic_set &piece :
               mlir::nu::piecesOf(mlir::nu::shadowOf(carried, 0)))
            for (const auto &[holds, isEquality] :
                 mlir::nu::constraintsOf(piece)) {
              propose(*pairs.source, holds);
              if (isEquality)
                propose(*pairs.source, holds.neg());
            }
        }
      });
  return claims;
}

} // namespace llvm::nu
