//===- GroupPlan.cpp - The tiles that work-groups stage -------------------===//

#include "GroupPlan.h"

#include "Footprints.h"
#include "Offloading.h"

#include "Nu/Dialect/DeviceOps.h"

using namespace mlir;
using namespace mlir::nu;

/// A larger tile is cut at the next loop inwards, if there is one.
constexpr int64_t preferredTileBytes = 16 << 10;

bool nu::isStagedByGroups(const Schedule &schedule, LoopId loop) {
  Node node = schedule.getNode(loop);
  return node.size() > 0 &&
         llvm::any_of(ArrayRef(schedule.leaves[node.begin].levels)
                          .take_front(node.depth),
                      [&](const Level &level) {
                        return schedule[level.loop].groupSize &&
                               !schedule[level.loop].spread;
                      });
}

//===----------------------------------------------------------------------===//
// Layout
//===----------------------------------------------------------------------===//

static int64_t countCells(ArrayRef<Window> box) {
  int64_t count = 1;
  for (const Window &window : box)
    count = std::min(count * std::min(window.size, maxParameter >> 20),
                     maxParameter);
  return count;
}

int64_t GroupTile::countCells() const { return ::countCells(box); }

isl::pw_aff GroupTile::locate(ArrayRef<isl::pw_aff> offsets) const {
  auto number = [&](int64_t value) { return isl::val(cells.ctx(), value); };
  isl::pw_aff place = offsets[fastest];
  if (period > 1) {
    isl::val piece = number(wideBytes / getCellBytes());
    isl::pw_aff item = place.scale_down(number(period)).floor();
    isl::pw_aff within = place.mod(number(period));
    place = within.scale_down(piece)
                .floor()
                .scale(number(pieceStride))
                .add(item.scale(piece))
                .add(place.mod(piece));
  }
  for (auto [d, offset] : llvm::enumerate(offsets))
    if (d != fastest)
      place = place.add(offset.scale(number(strides[d])));
  return place;
}

/// Puts what differs between work-items next to each other. The padding spreads
/// the copy's own stores over the banks.
static void layOut(GroupTile &tile, const GroupPlan &groups) {
  unsigned last = tile.box.size() - 1;
  unsigned level = groups.kernel.getLevel();
  tile.fastest = last;
  int64_t step = 1;
  for (unsigned loop = level; loop < groups.gridDepth; ++loop)
    for (auto [d, window] : llvm::enumerate(tile.box))
      if (involves(window.start, loop))
        std::tie(tile.fastest, step) =
            std::pair(d, slopeOf(window.start, loop).value_or(1));

  int64_t piece = wideBytes / tile.getCellBytes();
  const Window &row = tile.box[tile.fastest];
  bool readsPieces =
      llvm::all_of(llvm::seq(level, groups.gridDepth), [&](unsigned loop) {
        std::optional<int64_t> slope = slopeOf(row.start, loop);
        return step % piece == 0 && (slope == 0 || slope == step);
      });
  bool isTransposed = tile.fastest != last;
  int64_t stride = row.size;
  if (readsPieces && step > piece) {
    tile.period = step;
    tile.pieceStride =
        (llvm::divideCeilSigned(row.size, step) + (isTransposed ? 2 : 4)) *
        piece;
    stride = step / piece * tile.pieceStride;
  }
  if (isTransposed)
    stride += readsPieces ? piece : 1;
  tile.strides.assign(tile.box.size(), 1);
  for (unsigned d = last + 1; d-- > 0;)
    if (d != tile.fastest)
      tile.strides[d] = std::exchange(stride, stride * tile.box[d].size);
  tile.bytes = llvm::divideCeilSigned(stride, piece) * wideBytes;
}

//===----------------------------------------------------------------------===//
// Tiles
//===----------------------------------------------------------------------===//

GroupPlan::GroupPlan(const Plan &whole, const Node &kernel)
    : whole(whole), kernel(kernel), gridDepth(getGridDepth(whole, kernel)),
      plan(whole.schedule) {
  for (unsigned d = kernel.getLevel(); d < gridDepth; ++d)
    groupSizes.push_back(
        whole.schedule[whole.leaves[kernel.begin].loops[d]].groupSize);
}

isl::set GroupPlan::getGroupsOf(const isl::set &points) const {
  unsigned count = countDims(points);
  isl::set pairs = widen(points, count + groupSizes.size());
  SmallVector<isl::aff> group;
  for (unsigned d = 0; d < count; ++d)
    group.push_back(dimension(pairs.space(), d));
  for (auto [position, size] : llvm::enumerate(groupSizes)) {
    isl::aff origin = dimension(pairs.space(), count + position);
    isl::aff item =
        std::exchange(group[kernel.getLevel() + position], origin).sub(origin);
    pairs = pairs.intersect(isBelow(item, size));
  }
  return pairs.apply(tupleOf(pairs.space(), group).as_map()).coalesce();
}

namespace {

/// A read that is to come from a copy.
struct Reader {
  unsigned leaf;
  Access *access;
  /// How many loops enclose the one that stages it.
  unsigned level;
  unsigned tile = 0;
};

class GroupPlanner {
public:
  explicit GroupPlanner(GroupPlan &groups)
      : groups(groups), plan(groups.plan), kernel(groups.kernel) {}

  Refusal run();

private:
  bool isUnaffected(const PlacedLeaf &leaf, const Access &access) const;
  Refusal findReaders();
  bool touchesOnlyCopiesAndRegisters(const PlacedLeaf &leaf) const;
  isl::set dropItemBounds(const PlacedLeaf &leaf) const;
  bool spoilsRegisters(const PlacedLeaf &leaf, const isl::set &extra) const;
  bool runEverywhere(PlacedLeaf &leaf) const;
  isl::set getCellsOf(const Plan &from, const Reader &reader,
                      unsigned depth) const;
  Refusal addToTile(Reader &reader);
  void redirect(const Reader &reader);

  GroupPlan &groups;
  Plan &plan;
  const Node &kernel;
  SmallVector<Reader> readers;
  /// For each tile, what is read of it, in the lanes that are off too.
  SmallVector<isl::set> reaches;
};

} // namespace

/// Whether `access` is sure to read cells that the kernel does not write.
bool GroupPlanner::isUnaffected(const PlacedLeaf &leaf,
                                const Access &access) const {
  if (access.isWrite || isApproximate(access) || access.array->isScratch() ||
      access.array->dimensions.empty())
    return false;
  isl::map reads =
      keepOuter(getCells(leaf.statement, access), kernel.getLevel());
  return llvm::none_of(plan.getLeaves(kernel), [&](const PlacedLeaf &other) {
    return llvm::any_of(other.statement.accesses, [&](const Access &write) {
      return write.isWrite && write.array == access.array &&
             !keepOuter(getCells(other.statement, write), kernel.getLevel())
                  .is_disjoint(reads)
                  .is_true();
    });
  });
}

Refusal GroupPlanner::findReaders() {
  llvm::MapVector<const Array *, LoopId> wanted;
  for (unsigned position = kernel.begin; position < kernel.end; ++position) {
    PlacedLeaf &leaf = plan.leaves[position];
    for (Access &access : leaf.statement.accesses) {
      for (unsigned level = leaf.getDepth(); level-- > kernel.getLevel();) {
        if (!llvm::is_contained(plan.schedule[leaf.loops[level]].staged,
                                access.array))
          continue;
        wanted.try_emplace(access.array, leaf.loops[level]);
        if (isUnaffected(leaf, access))
          readers.push_back({position, &access, level});
        break;
      }
    }
  }
  for (auto [array, loop] : wanted)
    if (llvm::none_of(readers, [&](const Reader &reader) {
          return reader.access->array == array;
        }))
      return Remark{plan.schedule[loop].loc,
                    llvm::formatv("in a kernel, 'stage' needs an affine, "
                                  "unconditional read of '{0}' that the "
                                  "kernel's writes do not reach",
                                  array->name)};
  return std::nullopt;
}

bool GroupPlanner::touchesOnlyCopiesAndRegisters(const PlacedLeaf &leaf) const {
  const Statement &statement = leaf.statement;
  auto isHarmless = [&](const Access &access) {
    return !isApproximate(access) &&
           llvm::all_of(*access.subscripts,
                        [](const isl::pw_aff &subscript) {
                          return piecesOf(subscript).size() == 1;
                        }) &&
           (plan.buffers.lookup(access.array).isInRegisters ||
            llvm::is_contained(
                llvm::map_range(readers, std::mem_fn(&Reader::access)),
                &access));
  };
  return llvm::all_of(statement.accesses, isHarmless) &&
         llvm::all_of(statement.findLiveOps(), [](Operation *op) {
           return isa<LoadOp, StoreOp>(op) ||
                  (op->getNumRegions() == 0 && isPure(op));
         });
}

/// The domain of `leaf` in all work-items and lanes. Null if its inner loops
/// differ between those.
isl::set GroupPlanner::dropItemBounds(const PlacedLeaf &leaf) const {
  unsigned level = kernel.getLevel(), gridDepth = groups.gridDepth;
  isl::basic_set hull = hullOf(leaf.statement.domain);
  if (!hull.is_subset(leaf.statement.domain).is_true())
    return {};
  isl::set domain = isl::set::universe(hull.space());
  for (const Constraint &constraint : constraintsOf(hull)) {
    const isl::aff &bound = constraint.expression;
    if (!involves(bound, level, gridDepth - level) &&
        !involves(bound, leaf.getDepth(), leaf.lanes.size()))
      domain = domain.intersect(constraint.toSet());
    else if (involves(bound, gridDepth, leaf.getDepth() - gridDepth))
      return {};
  }
  return leaf.withAllLanes(domain);
}

/// Whether `leaf` would write, at the `extra` points, a register that is in
/// use.
bool GroupPlanner::spoilsRegisters(const PlacedLeaf &leaf,
                                   const isl::set &extra) const {
  Statement added = leaf.statement;
  added.domain = extra;
  for (const Access &write : added.accesses) {
    if (!write.isWrite)
      continue;
    unsigned depth =
        llvm::find(leaf.loops, plan.buffers.lookup(write.array).scope) -
        leaf.loops.begin() + 1;
    isl::map spoilt = keepOuter(getCells(added, write), depth);
    for (const PlacedLeaf &other : groups.whole.getLeaves(kernel))
      for (const Access &use : other.statement.accesses)
        if (use.array == write.array &&
            !keepOuter(getCells(other.statement, use), depth)
                 .is_disjoint(spoilt)
                 .is_true())
          return true;
  }
  return false;
}

bool GroupPlanner::runEverywhere(PlacedLeaf &leaf) const {
  if (!touchesOnlyCopiesAndRegisters(leaf))
    return false;
  isl::set domain = dropItemBounds(leaf);
  if (domain.is_null())
    return false;
  PlacedLeaf wider = leaf;
  for (Access &access : wider.statement.accesses)
    for (isl::pw_aff &subscript : *access.subscripts)
      subscript = piecesOf(subscript)[0].value;
  if (spoilsRegisters(wider, domain.subtract(leaf.statement.domain)))
    return false;
  leaf.statement.domain = domain;
  llvm::copy(wider.statement.accesses, leaf.statement.accesses.begin());
  return true;
}

/// What each group reads through `reader` in an iteration of `depth` loops.
isl::set GroupPlanner::getCellsOf(const Plan &from, const Reader &reader,
                                  unsigned depth) const {
  return groups.getGroupsOf(
      keepOuter(getCells(from.leaves[reader.leaf].statement, *reader.access),
                depth)
          .wrap()
          .flatten());
}

/// Empty unless every side is a constant.
static SmallVector<Window> findBox(const isl::set &cells, unsigned depth) {
  SmallVector<Window> box;
  for (unsigned d = depth; d < countDims(cells); ++d) {
    std::optional<Window> window = findWindow(
        shadowOf(cells, d + 1).remove_dims(isl::dim::set, depth, d - depth));
    if (!window)
      return {};
    box.push_back(*window);
  }
  return box;
}

Refusal GroupPlanner::addToTile(Reader &reader) {
  const PlacedLeaf &leaf = plan.leaves[reader.leaf];
  const Array *array = reader.access->array;
  GroupTile tile{array};
  isl::set reach;
  unsigned deepest = std::max(leaf.getDepth() - 1, groups.gridDepth);
  for (unsigned depth = std::max(reader.level, groups.gridDepth);
       depth <= deepest; ++depth) {
    isl::set cells = getCellsOf(plan, reader, depth);
    SmallVector<Window> box = findBox(cells, depth);
    if (box.empty())
      continue;
    tile = {array, leaf.loops[depth - 1], depth, {}, box};
    reach = cells;
    if (tile.countCells() * tile.getCellBytes() <= preferredTileBytes)
      break;
  }
  if (reach.is_null())
    return Remark{reader.access->op ? reader.access->op->getLoc()
                                    : leaf.statement.loc,
                  llvm::formatv("the part of '{0}' that a group reads here has "
                                "no constant size; 'stripmine' on an inner "
                                "loop can give it one",
                                array->name)};
  tile.cells = getCellsOf(groups.whole, reader, tile.depth);

  // Neighbouring reads share a tile, which then has a halo.
  for (auto [number, known, other] : llvm::enumerate(groups.tiles, reaches)) {
    if (known.source != array || known.scope != tile.scope)
      continue;
    isl::set both = other.unite(reach).coalesce();
    SmallVector<Window> box = findBox(both, tile.depth);
    if (box.empty() || countCells(box) > known.countCells() + tile.countCells())
      continue;
    known.box = box;
    known.cells = known.cells.unite(tile.cells).coalesce();
    other = both;
    reader.tile = number;
    return std::nullopt;
  }
  reader.tile = groups.tiles.size();
  groups.tiles.push_back(tile);
  reaches.push_back(reach);
  return std::nullopt;
}

/// `function` of the outer loops at the origin zero, on `space`.
static isl::aff atZero(const isl::aff &function, const isl::space &space,
                       const GroupPlan &groups, unsigned depth) {
  SmallVector<isl::aff> point;
  for (unsigned d = 0; d < depth; ++d)
    point.push_back(d >= groups.kernel.getLevel() && d < groups.gridDepth
                        ? constant(space, 0)
                        : dimension(space, d));
  return function.pullback(tupleOf(space, point));
}

void GroupPlanner::redirect(const Reader &reader) {
  const GroupTile &tile = groups.tiles[reader.tile];
  isl::space space = plan.leaves[reader.leaf].statement.domain.space();
  SmallVector<isl::pw_aff> offsets;
  for (auto [subscript, window] :
       llvm::zip_equal(*reader.access->subscripts, tile.box))
    offsets.push_back(subscript.sub(
        isl::pw_aff(atZero(window.start, space, groups, tile.depth))));
  reader.access->array = tile.copy;
  reader.access->subscripts = {{tile.locate(offsets)}};
}

Refusal GroupPlanner::run() {
  if (Refusal refusal = findReaders(); refusal || readers.empty())
    return refusal;
  groups.runsEverywhere.resize(plan.leaves.size());
  for (unsigned leaf = kernel.begin; leaf < kernel.end; ++leaf)
    groups.runsEverywhere[leaf] = runEverywhere(plan.leaves[leaf]);
  for (Reader &reader : readers)
    if (Refusal refusal = addToTile(reader))
      return refusal;

  int64_t bytes = 0;
  for (GroupTile &tile : groups.tiles) {
    bool fits = tile.countCells() <= maxGroupBytes;
    if (fits)
      layOut(tile, groups);
    if (!fits || (bytes += tile.bytes) > maxGroupBytes)
      return Remark{plan.schedule[tile.scope].loc,
                    llvm::formatv("with '{0}', a group's tiles take more than "
                                  "{1} KB; use smaller groups or strips",
                                  tile.source->name, maxGroupBytes >> 10)};
    Array &copy = plan.arrays.emplace_back(
        Array{tile.source->name, tile.source->elementType});
    copy.dimensions.push_back({tile.getCellBytes(), {}});
    tile.copy = &copy;
    SmallVector<isl::pw_aff> shifts;
    for (const Window &window : tile.box)
      shifts.push_back(window.start.sub(atZero(
          window.start, window.start.domain_space(), groups, tile.depth)));
    if (SmallVector<Piece> bias = piecesOf(tile.locate(shifts)); !bias.empty())
      tile.bias = bias[0].value;
  }
  for (const Reader &reader : readers)
    redirect(reader);
  return std::nullopt;
}

Refusal nu::planGroups(GroupPlan &groups) {
  const Plan &whole = groups.whole;
  if (!stagesAnything(whole, groups.kernel))
    return std::nullopt;
  DenseSet<LoopId> loops;
  for (const PlacedLeaf &leaf : whole.getLeaves(groups.kernel))
    loops.insert_range(llvm::drop_begin(leaf.loops, groups.kernel.getLevel()));

  groups.plan.leaves = whole.leaves;
  for (const auto &[array, buffer] : whole.buffers)
    if (buffer.scope && loops.contains(*buffer.scope))
      groups.plan.buffers.insert({array, buffer});
  return GroupPlanner(groups).run();
}
