//===- SteadyState.cpp - The iterations that need no masks or tests -------===//

#include "Emission.h"

using namespace mlir;
using namespace mlir::nu;

namespace {

class SteadyState {
public:
  SteadyState(const Node &node, const isl::set &context)
      : node(node), context(context), steady(context) {}

  void addBounds(const PlacedLeaf &leaf);
  void addInteriors(const PlacedLeaf &leaf);
  void addAbsence(const PlacedLeaf &leaf);
  isl::set getResult() const {
    isl::set own = steady.gist(context);
    return isUniverse(own) ? isl::set() : own;
  }

private:
  isl::set holdsInAllLanes(const PlacedLeaf &leaf, isl::aff bound) const;
  void narrow(const isl::set &set) {
    if (isl::set narrower = steady.intersect(set); !isEmpty(narrower))
      steady = narrower;
  }

  const Node &node;
  const isl::set &context;
  isl::set steady;
};

} // namespace

/// Where `bound`, which no inner loop changes, is not negative in any lane.
isl::set SteadyState::holdsInAllLanes(const PlacedLeaf &leaf,
                                      isl::aff bound) const {
  for (auto [number, lane] : llvm::enumerate(leaf.lanes)) {
    int64_t slope = slopeOf(bound, leaf.getDepth() + number).value_or(0);
    bound = addConstant(bound, std::min<int64_t>(slope, 0) * (lane.count - 1));
  }
  bound = isl::manage(isl_aff_drop_dims(bound.release(), isl_dim_in, node.depth,
                                        leaf.getNumDims() - node.depth));
  return Constraint{bound, false}.toSet();
}

/// Narrows to where a leaf of one iteration, the first or the last, does not
/// run.
void SteadyState::addAbsence(const PlacedLeaf &leaf) {
  for (const auto &[gap, isEquality] :
       constraintsOf(hullOf(leaf.statement.domain))) {
    if (!isEquality || !involves(gap, leaf.getDepth(), leaf.lanes.size()) ||
        involves(gap, node.depth, leaf.getDepth() - node.depth))
      continue;
    isl::set before =
        steady.intersect(holdsInAllLanes(leaf, addConstant(gap.neg(), -1)));
    isl::set after =
        steady.intersect(holdsInAllLanes(leaf, addConstant(gap, -1)));
    if (isEmpty(before) != isEmpty(after))
      return narrow(isEmpty(before) ? after : before);
  }
}

/// Narrows to where the constraints of the leaf's domain hold in every lane.
/// Those that involve inner loops are left to them.
void SteadyState::addBounds(const PlacedLeaf &leaf) {
  const isl::set &domain = leaf.statement.domain;
  isl::set all = context;
  for (const auto &[bound, isEquality] : constraintsOf(hullOf(domain))) {
    if (isEquality || involves(bound, node.depth, leaf.getDepth() - node.depth))
      continue;
    if (!involves(bound, leaf.getDepth(), leaf.lanes.size()) &&
        (leaf.getDepth() != node.depth || !involves(bound, node.getLevel())))
      continue;
    all = all.intersect(holdsInAllLanes(leaf, bound));
  }
  narrow(all);
}

/// How many values a dimension of `set` takes, for comparison.
static int64_t getExtent(const isl::set &set, unsigned position) {
  std::optional<Window> window = findWindow(
      shadowOf(set, position + 1).remove_dims(isl::dim::set, 0, position));
  return window ? window->size : std::numeric_limits<int64_t>::max();
}

/// Narrows to where clamped and wrapped subscripts are in their main case.
void SteadyState::addInteriors(const PlacedLeaf &leaf) {
  const isl::set &domain = leaf.statement.domain;
  unsigned lane = leaf.getNumDims() - 1;
  SmallVector<isl::set> handled;
  for (const Access &access : leaf.statement.accesses) {
    for (const isl::pw_aff &subscript :
         access.subscripts.value_or(SmallVector<isl::pw_aff>())) {
      if (slopeOf(subscript, lane))
        continue;
      isl::set interior;
      int64_t widest = -1;
      for (const Piece &piece : piecesOf(subscript)) {
        if (!involves(piece.value, lane))
          continue;
        int64_t extent =
            getExtent(domain.intersect(piece.where), node.getLevel());
        if (extent > widest)
          std::tie(widest, interior) = std::pair(extent, piece.where);
      }
      if (interior.is_null() || llvm::any_of(handled, [&](const isl::set &set) {
            return set.is_equal(interior).is_true();
          }))
        continue;
      handled.push_back(interior);
      isl::set reached =
          context.intersect(hullOf(shadowOf(domain, node.depth)));
      for (const isl::basic_set &edge :
           piecesOf(shadowOf(domain.subtract(interior), node.depth))) {
        // The other side of the edge's own constraint is enough.
        for (const auto &[bound, isEquality] :
             constraintsOf(hullOf(isl::set(edge).gist(reached)))) {
          if (!involves(bound, node.getLevel()))
            continue;
          // An edge of one iteration may be the first or the last.
          isl::set beyond =
              Constraint{addConstant(bound.neg(), -1), false}.toSet();
          if (isEquality && isEmpty(beyond.intersect(reached)))
            beyond = Constraint{addConstant(bound, -1), false}.toSet();
          narrow(beyond);
          break;
        }
      }
    }
  }
}

isl::set nu::findSteadyState(const Plan &plan, const Node &node,
                             const isl::set &context) {
  // Versions are made at the innermost loop that has lanes, for all of them.
  for (const PlacedLeaf &leaf : plan.getLeaves(node))
    for (const Lane &lane : leaf.lanes)
      if (leaf.getOwnerDepth(lane) > node.depth)
        return {};

  SteadyState state(node, context);
  auto runsOnce = [&](const PlacedLeaf &leaf) {
    return llvm::any_of(constraintsOf(hullOf(leaf.statement.domain)),
                        [&](const Constraint &constraint) {
                          return constraint.isEquality && !leaf.lanes.empty() &&
                                 involves(constraint.expression,
                                          leaf.getDepth(), leaf.lanes.size());
                        });
  };
  SmallVector<const PlacedLeaf *> rare;
  for (const PlacedLeaf &leaf : plan.getLeaves(node)) {
    if (runsOnce(leaf)) {
      rare.push_back(&leaf);
      continue;
    }
    state.addBounds(leaf);
    if (leaf.isVector() && leaf.getOwnerDepth(leaf.lanes.back()) == node.depth)
      state.addInteriors(leaf);
  }
  for (const PlacedLeaf *leaf : rare)
    state.addAbsence(*leaf);
  return state.getResult();
}
