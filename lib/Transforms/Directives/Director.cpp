//===- Director.cpp - From directives to steps ----------------------------===//

#include "Directives.h"

#include "Nu/Analysis/Cost.h"
#include "Nu/Dialect/Directives.h"
#include "Nu/Dialect/FusedLoops.h"
#include "Nu/Transforms/Primitives.h"
#include "Nu/Transforms/UserDirectives.h"

#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace mlir::nu;

void Director::moveTo(const SourceLoop *loop) {
  focus.sources = {loop};
  for (const Leaf &leaf : schedule.leaves)
    if (const auto *found = llvm::find(leaf.statement->loops, loop);
        found != leaf.statement->loops.end())
      focus.level = found - leaf.statement->loops.begin();
}

SmallVector<LoopId> Director::getRoots() const {
  SetVector<LoopId, SmallVector<LoopId>> roots;
  const auto &[sources, level, margins] = focus;
  for (auto [position, leaf] : llvm::enumerate(schedule.leaves)) {
    ArrayRef<const SourceLoop *> loops = leaf.statement->loops;
    bool isInside =
        margins
            ? position >= margins->first &&
                  position + margins->second < schedule.leaves.size()
            : loops.size() > level && llvm::is_contained(sources, loops[level]);
    if (isInside && leaf.levels.size() > level)
      roots.insert(leaf.levels[level].loop);
  }
  return roots.takeVector();
}

SmallVector<LoopId> Director::getLoopsAt(LoopId root, unsigned position) const {
  SetVector<LoopId, SmallVector<LoopId>> loops;
  for (const Leaf &leaf : getLeaves(root))
    if (leaf.levels.size() > focus.level + position)
      loops.insert(leaf.levels[focus.level + position].loop);
  return loops.takeVector();
}

bool Director::refuse(LoopId loop, const Twine &reason, bool dependsOnBounds) {
  refusal = Remark{schedule[loop].loc, reason.str(), {}, dependsOnBounds};
  return false;
}

/// How many loops, one inside another, `request` acts on.
static size_t getDepth(const Request &request) {
  if (request.name == "skew" ||
      (request.name == "interchange" && request.numbers.empty()))
    return 2;
  if (request.name == "parallel" && !request.numbers.empty())
    return request.numbers[0];
  if (llvm::is_contained(
          {"dmine", "interchange", "nuwork", "tile", "unroll", "vectorize"},
          request.name))
    return std::max<size_t>(request.numbers.size(), 1);
  return 1;
}

/// Directives that reorder a band of loops.
bool Director::applyToBand(const Request &request, LoopId root) {
  size_t depth = getDepth(request);
  if (!alignLoops(*this, root, depth))
    return false;
  SmallVector<LoopId> band = schedule.getSpine(root);
  band.resize(depth);
  if (request.name == "skew")
    return apply(Primitive::Skew, band[1], request.numbers, getLabel(root));
  if (request.name != "interchange")
    return apply(Primitive::Tile, band, request.numbers);
  SmallVector<LoopId> order;
  for (int64_t position :
       request.numbers.empty() ? SmallVector<int64_t>{2, 1} : request.numbers)
    order.push_back(band[position - 1]);
  return apply(Primitive::Interchange, order);
}

/// Directives with a factor for each level, where 1 leaves the level alone.
bool Director::applyToEachLevel(const Request &request, LoopId root) {
  auto primitive = llvm::StringSwitch<Primitive>(request.name)
                       .Case("dmine", Primitive::Dmine)
                       .Case("unroll", Primitive::Unroll)
                       .Default(Primitive::Vectorize);
  SmallVector<int64_t> factors = request.numbers;
  if (factors.empty()) {
    int64_t widest = 1;
    for (const Leaf &leaf : getLeaves(root))
      widest = std::max(widest, getLaneBytes(*leaf.statement));
    factors.push_back(machine->vectorBytes / widest);
  }
  // Inner lanes first, since interleaving an outer loop never helps them.
  for (unsigned position = factors.size(); position-- > 0;)
    for (LoopId loop : getLoopsAt(root, position))
      if (factors[position] > 1 && !apply(primitive, loop, factors[position]))
        return false;
  return true;
}

bool Director::inlineNest(LoopId loop, bool isWherePossible) {
  std::optional<int64_t> trips = 1;
  for (const Leaf &leaf : getLeaves(loop)) {
    std::optional<int64_t> own = findTripCount(leaf, getNode(loop).getLevel());
    trips = trips && own ? std::max(trips, own) : std::nullopt;
  }
  if (!trips && !isWherePossible)
    return refuse(loop,
                  "the number of iterations of loop '" + schedule[loop].name +
                      "' has no constant bound; 'varies' can give it one",
                  /*dependsOnBounds=*/true);
  int64_t factor =
      llvm::divideCeilSigned(trips.value_or(1), schedule[loop].unrollFactor);
  return (factor == 1 ||
          apply(Primitive::Unroll, loop, std::min(factor, maxNumber))) &&
         llvm::all_of(getLoops(getNode(loop)), [&](LoopId inner) {
           return inlineNest(inner, isWherePossible);
         });
}

bool Director::fuseNext(LoopId root, int64_t count) {
  for (int64_t fused = 1; fused < count; ++fused) {
    Node node = getNode(root);
    Node parent = focus.level == 0
                      ? schedule.getRoot()
                      : getNode(getAncestor(root, focus.level - 1));
    SmallVector<Node> next =
        schedule.getChildren({node.end, parent.end, parent.depth});
    const auto *second = llvm::find_if(
        next, [](const Node &sibling) { return sibling.loop.has_value(); });
    if (second == next.end())
      return refuse(root,
                    llvm::formatv("only {0} of the {1} loops are there to fuse",
                                  fused, count));
    LoopId loop = second->loop.value_or(0);
    for (const Leaf &leaf : getLeaves(loop))
      if (leaf.statement->loops.size() > focus.level)
        focus.sources.push_back(leaf.statement->loops[focus.level]);
    int64_t between = second - next.begin();
    if (between > 0 && !apply(Primitive::Sink, loop, {between, 0}))
      return false;
    if (!fuseShifted(root, loop, focus.level))
      return false;
  }
  return true;
}

bool Director::splitAt(LoopId root, const isl::pw_aff &value) {
  if (value.is_null())
    return refuse(root, "the place of the cut is not an affine function of "
                        "sizes and outer indices");
  refusal = splitAtIndex(schedule, root, value);
  return !refusal;
}

bool Director::dispatch(const Request &request, LoopId root) {
  StringRef name = request.name;
  if (llvm::is_contained({"interchange", "skew", "stripmine", "tile"}, name)) {
    // Inner loops that cannot share one may still be reordered apart.
    if (attempt([&] { return applyToBand(request, root); }))
      return true;
    Refusal first = refusal;
    Node node = getNode(root);
    bool isApart = schedule.getSpine(root).size() < getDepth(request) &&
                   apply(Primitive::Distribute, root) &&
                   llvm::all_of(
                       getLoops({node.begin, node.end, focus.level}),
                       [&](LoopId part) {
                         return getHeight(getNode(part)) < getDepth(request) ||
                                applyToBand(request, part);
                       });
    refusal = first;
    return isApart;
  }
  if (llvm::is_contained({"dmine", "unroll", "vectorize"}, name))
    return applyToEachLevel(request, root);
  if (name == "parallel")
    return llvm::all_of(getLoopsAt(root, getDepth(request) - 1),
                        [&](LoopId loop) { return share(loop); });
  if (name == "nuwork")
    return makeKernels(root, request.numbers);
  if (name == "inline")
    return inlineNest(root, request.isWherePossible);
  if (name == "fuse")
    return fuseNext(root, countFusedLoops(request.numbers));
  if (name == "split")
    return splitAt(root, request.value);
  if (name == "distribute")
    return distributeBody(request, root);

  // The rest are steps of the same name and arguments.
  Primitive primitive = findPrimitive(name).value_or(Primitive::Normalize);
  return request.names.empty() ? apply(primitive, root, request.numbers)
                               : apply(primitive, root, {}, request.names[0]);
}

Refusal Director::honour(const Request &request) {
  if (const extension::Definition *definition =
          getLibrary(request.source->loc.getContext()).find(request.name))
    return getRoots().empty() ? std::nullopt : compose(*definition, request);
  if (request.names.size() > 1) {
    Request single = request;
    for (StringRef name : request.names) {
      single.names = {name};
      if (Refusal refusal = honour(single))
        return refusal;
    }
    return std::nullopt;
  }

  // A nest whose statements never run has nothing to transform.
  SmallVector<LoopId> all = getRoots();
  if (all.empty())
    return std::nullopt;
  if (changesLayout(request.name))
    return changeLayout(schedule, schedule[all[0]].loc, request.names[0],
                        request.name == "aos_to_soa");
  // Of the parts of a nest, those that lack the loops or the array are left
  // out.
  size_t depth = getDepth(request);
  SmallVector<LoopId> roots = llvm::filter_to_vector(
      all, [&](LoopId root) { return getHeight(getNode(root)) >= depth; });
  // In a version of the nest, inner loops may never run.
  auto isInDeadCode = [&](function_ref<bool(const Statement &)> isWanted) {
    return llvm::any_of(
        schedule.getModel().statements, [&](const Statement &statement) {
          return llvm::is_contained(statement.loops, request.source) &&
                 isWanted(statement) && isEmpty(statement.domain);
        });
  };
  if (roots.empty() && isInDeadCode([&](const Statement &statement) {
        return statement.loops.size() >= focus.level + depth;
      }))
    return std::nullopt;
  if (roots.empty())
    return Remark{
        schedule[all[0]].loc,
        llvm::formatv(
            "the nest does not have {0} counted loops, one inside another",
            depth)};
  if (findDirective(request.name)->operands == DirectiveInfo::Operands::Names) {
    auto usesArray = [&](const Statement &statement) {
      return llvm::any_of(statement.accesses, [&](const Access &access) {
        return access.array->name == request.names[0];
      });
    };
    llvm::erase_if(roots, [&](LoopId root) {
      return llvm::none_of(getLeaves(root), [&](const Leaf &leaf) {
        return usesArray(*leaf.statement);
      });
    });
    if (roots.empty() && isInDeadCode(usesArray))
      return std::nullopt;
    // Copies of an array are made for all the parts at once.
    if (roots.empty() || request.name == "expand")
      roots = {roots.empty() ? all[0] : roots[0]};
  }
  if (request.name == "fuse")
    roots.resize(1);

  refusal.reset();
  size_t unfused = focus.sources.size();
  if (attempt([&] {
        return llvm::all_of(
            roots, [&](LoopId root) { return dispatch(request, root); });
      }))
    return std::nullopt;
  focus.sources.truncate(unfused);
  return refusal;
}
