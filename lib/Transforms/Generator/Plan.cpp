//===- Plan.cpp - Places leaves, and the copies around them ---------------===//

#include "Plan.h"

#include "Offloading.h"

#include "Nu/Analysis/Invariance.h"
#include "Nu/Analysis/Staging.h"
#include "Nu/Analysis/Strides.h"

using namespace mlir;
using namespace mlir::nu;

unsigned PlacedLeaf::getOwnerDepth(const Lane &lane) const {
  const auto *owner = llvm::find(loops, lane.loop);
  return owner == loops.end() ? 0 : owner - loops.begin() + 1;
}

isl::set PlacedLeaf::withAllLanes(const isl::set &context) const {
  isl::set known = widen(context, getNumDims());
  for (auto [number, lane] : llvm::enumerate(lanes)) {
    isl::aff index = dimension(known.space(), getDepth() + number);
    known = known.intersect(Constraint{index, false}.toSet())
                .intersect(
                    Constraint{addConstant(index.neg(), lane.count - 1), false}
                        .toSet());
  }
  return known;
}

bool PlacedLeaf::isWhole(const isl::set &context) const {
  return isUniverse(statement.domain.gist(withAllLanes(context)).coalesce());
}

SmallVector<const PlacedLeaf *>
Plan::findActiveLeaves(const Node &node, const isl::set &context) const {
  SmallVector<const PlacedLeaf *> active;
  for (const PlacedLeaf &leaf : getLeaves(node))
    if (!isEmpty(
            leaf.statement.domain.intersect(widen(context, leaf.getNumDims()))))
      active.push_back(&leaf);
  return active;
}

SmallVector<Node> Plan::getChildren(const Node &parent) const {
  return nu::getChildren(
      parent, [&](unsigned leaf, unsigned level) -> std::optional<LoopId> {
        if (level < leaves[leaf].getDepth())
          return leaves[leaf].loops[level];
        return std::nullopt;
      });
}

Companion::Companion(Plan &plan, const PlacedLeaf &owner, unsigned level,
                     ArrayRef<unsigned> kept)
    : leaf{{owner.statement.loc}} {
  Schedule &schedule = plan.schedule;
  leaf.loops.assign(ArrayRef(owner.loops).take_front(level));
  DenseMap<LoopId, LoopId> copies;
  for (unsigned d : kept) {
    if (d < owner.getDepth()) {
      Loop original = schedule[owner.loops[d]];
      leaf.loops.push_back(schedule.addLoop(original.name, original.loc));
      copies[owner.loops[d]] = leaf.loops.back();
    } else {
      Lane &lane = leaf.lanes.emplace_back(owner.lanes[d - owner.getDepth()]);
      lane.loop = copies.lookup_or(lane.loop, lane.loop);
    }
  }

  isl::set domain = owner.statement.domain;
  for (unsigned d = owner.getNumDims(); d-- > level;)
    if (!llvm::is_contained(kept, d))
      domain = domain.project_out(isl::dim::set, d, 1);
  leaf.statement.domain = domain.coalesce().remove_redundancies();

  isl::space space = domain.space();
  SmallVector<isl::aff> point(owner.getNumDims(), constant(space, 0));
  for (unsigned d = 0; d < level; ++d)
    point[d] = dimension(space, d);
  for (auto [position, d] : llvm::enumerate(kept))
    point[d] = dimension(space, level + position);
  embedding = tupleOf(space, point);
}

Access Companion::project(Access access, Value value, bool isWrite) const {
  access.op = nullptr;
  access.value = value;
  access.isWrite = isWrite;
  access.isConditional = false;
  for (isl::pw_aff &subscript : *access.subscripts)
    subscript = subscript.pullback(embedding);
  return access;
}

void nu::redirectToBuffer(Plan &plan, const PlacedLeaf &owner,
                          ArrayRef<Access *> uses, unsigned level,
                          ArrayRef<unsigned> kept) {
  Array &buffer = plan.arrays.emplace_back(
      Array{uses[0]->array->name, uses[0]->value.getType()});
  plan.stagingDepths[&buffer] = level;
  for (Access *use : uses) {
    use->array = &buffer;
    use->subscripts.emplace();
    for (unsigned d : kept)
      use->subscripts->push_back(dimension(owner.statement.domain.space(), d));
  }
}

namespace {

/// A group whose buffer is filled before the loop at `level`.
struct Staging {
  StagedGroup group;
  unsigned level;
};

class Placer {
public:
  explicit Placer(Plan &plan)
      : plan(plan), schedule(plan.schedule),
        invariance(schedule.getModel().region) {}

  Refusal place();

private:
  Refusal findStagedArrays();
  void findRegisters(const Node &node);
  std::optional<unsigned> getRegisterLevel(AccessId id);
  bool isStaged(AccessId id) {
    return (hasPartials[id.leaf] && get(id).reduction) ||
           llvm::any_of(stagings, [&](const Staging &staging) {
             return llvm::is_contained(staging.group, id);
           });
  }
  Access &get(AccessId id) {
    return placed[id.leaf].statement.accesses[id.access];
  }
  bool isWritten(const StagedGroup &group) {
    return llvm::any_of(group, [&](AccessId id) { return get(id).isWrite; });
  }

  void addCopies(const Staging &staging);
  void interleave();
  void moveScaling(const Statement &from, PlacedLeaf &copy, Access &use) const;

  Plan &plan;
  Schedule &schedule;
  Invariance invariance;
  std::vector<PlacedLeaf> placed;
  SmallVector<Staging> stagings;
  SmallVector<bool> hasPartials;
  SmallVector<Bracket, 0> brackets;
};

} // namespace

Refusal Placer::findStagedArrays() {
  for (LoopId loop = 0; loop < schedule.getNumLoops(); ++loop) {
    if (isStagedByGroups(schedule, loop))
      continue;
    for (const Array *array : schedule[loop].staged) {
      Node node = schedule.getNode(loop);
      SmallVector<StagedGroup> groups = findStagedGroups(schedule, loop, array);
      bool isStagedTwice = llvm::any_of(groups, [&](const StagedGroup &group) {
        return llvm::any_of(group, [&](AccessId id) { return isStaged(id); });
      });
      // A copy of a staged loop may have been left without the array.
      bool isAccessed = llvm::any_of(schedule.getLeaves(node), [&](auto &leaf) {
        return llvm::any_of(
            leaf.statement->accesses,
            [&](const Access &access) { return access.array == array; });
      });
      if (isAccessed && (groups.empty() || isStagedTwice))
        return Remark{schedule[loop].loc,
                      llvm::formatv("later steps keep loop '{0}' from staging "
                                    "'{1}'",
                                    schedule[loop].label, array->name)};
      for (const StagedGroup &group : groups)
        stagings.push_back({group, node.getLevel()});
    }
  }
  return std::nullopt;
}

/// The outermost loop through which an access stays on its cells.
std::optional<unsigned> Placer::getRegisterLevel(AccessId id) {
  const PlacedLeaf &owner = placed[id.leaf];
  const Access &access = get(id);
  unsigned level = owner.getDepth();
  while (level > 0 && !movesWith(access, level - 1) &&
         !schedule[owner.loops[level - 1]].isParallel)
    --level;
  if (level == owner.getDepth())
    return std::nullopt;

  // Scratch that lives within those loops will shrink to registers by itself.
  auto isUsedOutside = [&](const Leaf &other) {
    return countCommonLevels(other, schedule.leaves[id.leaf]) < level &&
           llvm::any_of(
               other.statement->accesses,
               [&](const Access &use) { return use.array == access.array; });
  };
  if (access.array->isScratch() &&
      llvm::none_of(schedule.leaves, isUsedOutside))
    return std::nullopt;
  return level;
}

void Placer::findRegisters(const Node &node) {
  auto getPlaced = [&](unsigned leaf) -> const Statement & {
    return placed[leaf].statement;
  };
  // What cannot be kept through all its loops may still be through the last.
  auto isWanted = [&](AccessId id) {
    std::optional<unsigned> outermost = getRegisterLevel(id);
    return outermost && !isStaged(id) &&
           (*outermost == node.getLevel() ||
            placed[id.leaf].getDepth() == node.depth);
  };
  if (node.loop) {
    for (const StagedGroup &group :
         findStagedGroups(schedule, node, getPlaced, isWanted)) {
      // Loading one scalar again is as cheap as keeping it.
      const PlacedLeaf &owner = placed[group[0].leaf];
      if (isWritten(group) ||
          (owner.isVector() &&
           movesWith(get(group[0]), owner.getNumDims() - 1)))
        stagings.push_back({group, node.getLevel()});
    }
  }
  for (const Node &child : schedule.getChildren(node))
    if (child.loop)
      findRegisters(child);
}

/// Moves arithmetic on the loaded value and invariants, as in `alpha *
/// a[i][k]`, from the statement into the copy, which runs far less often.
void Placer::moveScaling(const Statement &from, PlacedLeaf &copy,
                         Access &use) const {
  while (use.op && use.value.hasOneUse()) {
    Operation *user = *use.value.user_begin();
    bool isScaling =
        llvm::is_contained(from.ops, user) && isPure(user) &&
        user->hasTrait<OpTrait::Vectorizable>() && user->getNumResults() == 1 &&
        isa<FloatType>(use.value.getType()) &&
        user->getResult(0).getType() == use.value.getType() &&
        llvm::all_of(user->getOperands(), [&](Value operand) {
          return operand == use.value || invariance.contains(operand);
        });
    if (!isScaling)
      return;
    use.op = user;
    use.value = user->getResult(0);
    copy.statement.ops.push_back(user);
    copy.statement.accesses.back().value = use.value;
  }
}

void Placer::addCopies(const Staging &staging) {
  PlacedLeaf &owner = placed[staging.group[0].leaf];
  SmallVector<Access *> uses;
  for (AccessId id : staging.group)
    uses.push_back(&get(id));
  SmallVector<unsigned> kept;
  for (unsigned d = staging.level; d < owner.getNumDims(); ++d)
    if (movesWith(*uses[0], d))
      kept.push_back(d);
  Access home = *uses[0];
  redirectToBuffer(plan, owner, uses, staging.level, kept);

  LoopId scope = owner.loops[staging.level];
  auto makeCopy = [&](const Access &from, const Access &to) {
    Companion copy(plan, owner, staging.level, kept);
    if (schedule[scope].isParallel && copy.leaf.getDepth() > staging.level)
      schedule[copy.leaf.loops[staging.level]].isParallel = true;
    // Packing a panel from rows is a transpose.
    constexpr int64_t transposedBytes = 64;
    if (copy.leaf.getDepth() > staging.level)
      schedule[copy.leaf.loops.back()].transposed = std::min<int64_t>(
          transposedBytes / getBytes(home.value.getType()), 16);
    copy.leaf.statement.accesses = {copy.project(from, home.value, false),
                                    copy.project(to, home.value, true)};
    return copy.leaf;
  };
  Bracket bracket{schedule.getNode(scope)};
  if (!home.isWrite) {
    bracket.before = makeCopy(home, *uses[0]);
    if (uses.size() == 1)
      moveScaling(owner.statement, *bracket.before, *uses[0]);
  }
  if (isWritten(staging.group))
    bracket.after = makeCopy(*uses[0], home);
  brackets.push_back(bracket);
}

/// Fills the plan with the leaves and the brackets around them.
void Placer::interleave() {
  std::vector<std::vector<PlacedLeaf>> before(placed.size()),
      after(placed.size());
  // Outer brackets enclose inner ones.
  std::multimap<unsigned, const Bracket &> byDepth;
  for (const Bracket &bracket : brackets)
    byDepth.emplace(bracket.scope.depth, bracket);
  for (auto &[depth, bracket] : byDepth) {
    if (bracket.before)
      before[bracket.scope.begin].push_back(*bracket.before);
    if (bracket.after)
      after[bracket.scope.end - 1].push_back(*bracket.after);
  }
  for (auto [first, leaf, last] : llvm::zip_equal(before, placed, after)) {
    llvm::append_range(plan.leaves, first);
    plan.leaves.push_back(leaf);
    llvm::append_range(plan.leaves, llvm::reverse(last));
  }
}

Refusal Placer::place() {
  for (const Leaf &leaf : schedule.leaves) {
    hasPartials.push_back(needsPartials(schedule, placed.size()));
    placed.push_back({getPlacedStatement(leaf), {}, leaf.lanes});
    for (const Level &level : leaf.levels)
      placed.back().loops.push_back(level.loop);
    if (hasKernels(schedule))
      placeApproximateCells(leaf, placed.back().statement);
  }
  if (Refusal refusal = findStagedArrays())
    return refusal;
  findRegisters(schedule.getRoot());

  for (auto [position, leaf] : llvm::enumerate(placed))
    if (hasPartials[position])
      if (Refusal refusal = addPartials(plan, position, leaf, brackets))
        return refusal;
  llvm::sort(stagings, [](const Staging &a, const Staging &b) {
    return std::tie(a.level, a.group[0]) < std::tie(b.level, b.group[0]);
  });
  for (const Staging &staging : stagings)
    addCopies(staging);
  interleave();

  return std::nullopt;
}

Refusal nu::placeLeaves(Plan &plan) { return Placer(plan).place(); }
