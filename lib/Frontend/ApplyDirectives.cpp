//===- ApplyDirectives.cpp - Candidates whose loops have directives -------===//

#include "FunctionOptimizerImpl.h"

#include "Facts.h"
#include "Probes.h"

#include "mlir/IR/Verifier.h"

namespace llvm::nu {

/// The first of `siblings`, and those that `fuse` may merge with it. If too few
/// are adjacent, the directive itself says so.
ArrayRef<Loop *> FunctionOptimizer::findFusedRun(ArrayRef<Loop *> siblings) {
  size_t length = 1, wanted = function.directed.countFused(*siblings.front());
  while (length < std::min(siblings.size(), wanted) &&
         siblings[length - 1]->getUniqueExitBlock() &&
         areAdjacent(*siblings[length - 1], *siblings[length], function))
    wanted += function.directed.countFused(*siblings[length++]) - 1;
  return siblings.take_front(length);
}

/// What the directives in `run` would come to, without its scheduled code.
/// Nothing if it cannot be raised.
std::optional<mlir::nu::Outcome>
FunctionOptimizer::rehearse(ArrayRef<Loop *> run) {
  Attempt attempt(function, run, nests.getContext());
  auto *raised = std::get_if<RaisedCandidate>(&attempt.result);
  if (!raised || !raised->isDirected || failed(mlir::verify(*raised->function)))
    return std::nullopt;
  return mlir::nu::Outcome{
      .error =
          mlir::nu::optimizeRegion(raised->region, {getMachine(*raised), false})
              .error};
}

/// Whether the bounds of outer loops could lift a refusal.
static bool dependsOnBounds(const std::optional<mlir::nu::Outcome> &outcome) {
  return outcome && outcome->error &&
         any_of(outcome->error->notes, std::mem_fn(&Remark::dependsOnBounds));
}

/// Whether a directed loop in `nest` is refused when raised alone.
bool FunctionOptimizer::holdsRefusal(Loop &nest) {
  for (ArrayRef<Loop *> rest = nest.getSubLoops(); !rest.empty();) {
    ArrayRef<Loop *> run = findFusedRun(rest);
    bool isDirected = function.directed.isDirected(*run.front());
    if (isDirected
            ? rehearse(run).value_or(mlir::nu::Outcome()).error.has_value()
            : holdsRefusal(*run.front()))
      return true;
    rest = rest.drop_front(run.size());
  }
  return false;
}

/// Whether the directives in `nest` are to be applied to all of it. Alone, an
/// inner loop knows no bounds for the indices around it, and so may be refused
/// for iterations that do not exist.
bool FunctionOptimizer::givesContext(Loop &nest) {
  auto wouldBeLost = [&](Loop *loop) {
    return replay.find(getPlace(*loop)) ||
           (loop != &nest &&
            any_of(function.directed.getFacts(*loop), [](const auto &stated) {
              return isAboutArrays(*stated.fact);
            }));
  };
  if (!function.directed.enclosesLoneLoop(nest) ||
      findObstacle(function.original) ||
      any_of(nest.getLoopsInPreorder(), wouldBeLost) || !holdsRefusal(nest))
    return false;
  std::optional<mlir::nu::Outcome> whole = rehearse(&nest);
  return (whole && !whole->error) || dependsOnBounds(whole);
}

/// Replaces `run`, whose first loop is directed or holds a directed one, or
/// else tells the user.
void FunctionOptimizer::applyDirectives(ArrayRef<Loop *> run) {
  Loop &first = *run.front();
  if (std::optional<StringRef> reason = findObstacle(function.original))
    return refuseDirectives(first, {{}, reason->str()});
  warnOfInnerFacts(run);
  Attempt attempt(function, run, nests.getContext());
  if (auto *obstacle = std::get_if<Obstacle>(&attempt.result))
    return hasProbes(function.original)
               ? warnAsWritten(first, "its function is instrumented, and its "
                                      "directives are not checked")
               : refuseDirectives(first, *obstacle);
  auto &raised = std::get<RaisedCandidate>(attempt.result);
  if (!raised.isDirected)
    return printAt(Stage::Raised, raised);

  if (machine.hasDevice && !raised.rowTables.empty() &&
      any_of(findDirectives(first), [](const Directive &directive) {
        return directive.name == "nuwork" ||
               !mlir::nu::isBuiltInDirective(directive.name);
      }))
    return refuseDirectives(first, {{}, rowsStayOnHost.str()});
  auto outcome = schedule(attempt);
  if (outcome && outcome->error)
    return report.show(DS_Error, *outcome->error);
  if (std::optional<StringRef> reason = findObserver(function.original))
    return warnAsWritten(first, *reason);
  if (!outcome || !outcome->fallback || !replace(attempt, *outcome))
    refuseDirectives(first, {{}, "Nu failed to transform it"});
}

/// The directives of the first loop in `nest` that has any.
ArrayRef<Directive> FunctionOptimizer::findDirectives(const Loop &nest) const {
  for (const Loop *loop : nest.getLoopsInPreorder())
    if (function.directed.isDirected(*loop))
      return function.directed.getDirectives(*loop);
  return {};
}

void FunctionOptimizer::refuseDirectives(const Loop &nest,
                                         const Obstacle &obstacle) {
  bool isInner = obstacle.loop && function.directed.isDirected(*obstacle.loop);
  const Directive &directive =
      findDirectives(isInner ? *obstacle.loop : nest).back();
  report.show(DS_Error, explain(obstacle, directive, nests.getContext()));
}

/// A fact about arrays has to hold for the whole of a region.
void FunctionOptimizer::warnOfInnerFacts(ArrayRef<Loop *> run) {
  for (Loop *nest : run)
    for (Loop *loop : nest->getLoopsInPreorder())
      for (const Directive &stated : function.directed.getFacts(*loop))
        if (loop != run.front() && isAboutArrays(*stated.fact))
          report.show(DS_Warning,
                      {locate(stated),
                       formatv("'{0}' has no effect inside a directed nest; "
                               "state it on the outermost directed loop",
                               stated.names.front())});
}

void FunctionOptimizer::warnAsWritten(const Loop &nest, const Twine &reason) {
  report.show(DS_Warning, {locate(findDirectives(nest).front()),
                           ("this loop runs as written: " + reason).str()});
}

} // namespace llvm::nu
