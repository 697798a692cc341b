//===- Align.cpp - Lines up sweeps by the cells that they write -----------===//

#include "Editing.h"

using namespace mlir;
using namespace mlir::nu;

/// The last `rank` subscripts of what `statement` writes outside scratch.
static SmallVector<isl::aff> getCell(const Statement &statement,
                                     unsigned rank) {
  SmallVector<isl::aff> cell;
  for (const Access &access : statement.accesses) {
    if (!access.isWrite || access.array->isScalar || !access.subscripts ||
        access.subscripts->size() < rank)
      continue;
    for (const isl::pw_aff &subscript :
         ArrayRef(*access.subscripts).take_back(rank)) {
      SmallVector<Piece> pieces = piecesOf(subscript);
      if (pieces.size() != 1)
        return {};
      cell.push_back(pieces[0].value);
    }
    break;
  }
  return cell;
}

/// For each of the first `count` subscripts of `cell`, the level of `leaf` from
/// `depth` on whose counter it follows, or none if it stays put. Fails unless
/// each does one or the other.
static std::optional<SmallVector<std::optional<unsigned>>>
findLevels(const Leaf &leaf, unsigned depth, ArrayRef<isl::aff> cell) {
  SmallVector<std::optional<unsigned>> levels;
  unsigned inner = leaf.levels.size() - depth;
  for (const isl::aff &subscript : cell) {
    std::optional<unsigned> &found = levels.emplace_back();
    for (unsigned level = depth; level < leaf.levels.size(); ++level)
      if (toInteger(subscript.sub(leaf.levels[level].time)))
        found = level;
    if (found ? llvm::count(levels, found) > 1
              : involves(subscript, depth, inner))
      return std::nullopt;
  }
  return levels;
}

/// Delays each leaf along the loop at `level` until what it needs from the
/// leaves before it, in the same iteration of `node`, is done.
static bool shiftLeaves(Schedule &schedule, const Node &node, unsigned level) {
  SmallVector<Pairs> all = getPairs(schedule, node, node.depth);
  for (Leaf &leaf : schedule.getLeaves(node)) {
    for (const Pairs &pairs : all) {
      if (pairs.sink != &leaf || pairs.source >= pairs.sink)
        continue;
      std::optional<int64_t> least =
          minimumOf(pairs.getDistance(level), pairs.getSet());
      if (!least)
        return false;
      isl::aff &time = leaf.levels[level].time;
      time = addConstant(time, std::max<int64_t>(-*least, 0));
    }
  }
  return true;
}

Refusal nu::align(Schedule &schedule, LoopId loop, int64_t count) {
  Node node = schedule.getNode(loop);
  MutableArrayRef<Leaf> leaves = schedule.getLeaves(node);
  auto refuse = [&](const char *reason) {
    return Remark{schedule[loop].loc, reason};
  };
  const Leaf deepest =
      *llvm::max_element(leaves, [](const Leaf &a, const Leaf &b) {
        return a.levels.size() < b.levels.size();
      });
  unsigned rank = deepest.levels.size() - node.depth;
  if (count > rank)
    return refuse("it has too few loops inside it");
  ArrayRef<Level> band = ArrayRef(deepest.levels).slice(node.depth, count);

  SmallVector<isl::aff> cell;
  const Statement *next = nullptr;
  for (Leaf &leaf : llvm::reverse(leaves)) {
    const Statement &statement = *leaf.statement;
    if (!leaf.lanes.empty() || leaf.levels.size() != statement.loops.size() ||
        llvm::any_of(llvm::drop_begin(leaf.levels, node.depth),
                     [&](const Level &level) {
                       return schedule[level.loop].hasMarks() ||
                              schedule[level.loop].isRenumbered ||
                              !schedule[level.loop].source;
                     }))
      return refuse("earlier steps have changed the loops inside it");
    // What computes a scalar goes with its user, or else first.
    if (SmallVector<isl::aff> own = getCell(statement, rank); !own.empty())
      cell = own;
    else if (leaf.levels.size() == node.depth)
      cell.assign(rank, constant(leaf.domain.space(), 0));
    else if (!next || next->loops != statement.loops)
      return refuse("a statement writes no cell of the grid");
    next = &statement;

    auto followed =
        findLevels(leaf, node.depth, ArrayRef(cell).take_front(count));
    if (!followed)
      return refuse("a statement does not walk along the grid");
    SmallVector<Level, 4> levels(ArrayRef(leaf.levels).take_front(node.depth));
    for (auto [shared, time, level] : llvm::zip(band, cell, *followed))
      levels.push_back({shared.loop, time, std::nullopt, /*isPadding=*/!level});
    for (unsigned level = node.depth; level < leaf.levels.size(); ++level) {
      if (llvm::is_contained(*followed, level))
        continue;
      if (llvm::any_of(band, [&](const Level &shared) {
            return shared.loop == leaf.levels[level].loop;
          }))
        return refuse("a loop walks along two sides of the grid");
      levels.push_back(leaf.levels[level]);
    }
    leaf.levels = levels;
  }

  for (auto [position, shared] : llvm::enumerate(band)) {
    schedule[shared.loop].isRenumbered = true;
    if (!shiftLeaves(schedule, node, node.depth + position))
      return refuse("a statement needs cells that lie far ahead");
  }
  return checkGrownLoop(schedule, loop);
}
