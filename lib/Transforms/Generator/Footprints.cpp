//===- Footprints.cpp - The cells that part of a plan touches -------------===//

#include "Footprints.h"

#include "Offloading.h"

using namespace mlir;
using namespace mlir::nu;

void nu::placeApproximateCells(const Leaf &leaf, Statement &placed) {
  for (auto [access, own] :
       llvm::zip_equal(leaf.statement->accesses, placed.accesses))
    if (isApproximate(access) && !access.array->isScratch())
      own.cells = isl::manage(isl_map_preimage_domain_multi_aff(
          access.cells.copy(), leaf.getIterationOfPoint().release()));
}

void nu::addTo(isl::map &all, const isl::map &more) {
  if (!more.is_null())
    all = all.is_null() ? more : all.unite(more).coalesce();
}

isl::map nu::keepOuter(const isl::map &cells, unsigned depth) {
  if (cells.is_null())
    return cells;
  unsigned all = std::max(isl_map_dim(cells.get(), isl_dim_in), 0);
  return cells.project_out(isl::dim::in, depth, all - depth).coalesce();
}

isl::map nu::getCells(const Statement &statement, const Access &access) {
  if (isApproximate(access))
    return access.cells.intersect_domain(statement.domain);
  isl::map cells = isl::map::from_domain(statement.domain);
  for (const isl::pw_aff &subscript :
       access.subscripts.value_or(SmallVector<isl::pw_aff>()))
    cells = cells.flat_range_product(subscript.as_map());
  return cells;
}

void nu::addPart(const Plan &plan, const Node &part, unsigned depth,
                 Footprints &all) {
  Footprints own;
  for (const PlacedLeaf &leaf : plan.getLeaves(part)) {
    for (const Access &access : leaf.statement.accesses) {
      if (access.array->isScratch())
        continue;
      isl::map cells = keepOuter(getCells(leaf.statement, access), depth);
      Footprint &footprint = own[access.array];
      addTo(access.isWrite ? footprint.writes : footprint.reads, cells);
      if (access.isWrite && !isApproximate(access))
        addTo(footprint.certainWrites, cells);
    }
  }
  for (auto &[array, added] : own) {
    Footprint &footprint = all[array];
    if (!added.reads.is_null() && !footprint.certainWrites.is_null())
      added.reads = added.reads.subtract(footprint.certainWrites);
    addTo(footprint.reads, added.reads);
    addTo(footprint.writes, added.writes);
    addTo(footprint.certainWrites, added.certainWrites);
  }
}

/// Drops the loops from the kernel at `node` up to the one at `level`, and those
/// inside that.
static isl::map keepSliced(const isl::map &cells, const Node &node,
                           unsigned level) {
  if (cells.is_null())
    return cells;
  return keepOuter(cells, level + 1)
      .project_out(isl::dim::in, node.getLevel(), level - node.getLevel())
      .coalesce();
}

/// What a leaf of the kernel at `node` touches in each iteration of `sliced`.
static isl::map getSlicedCells(const Plan &plan, const Node &node,
                               const Node &sliced, unsigned position,
                               const Access &access) {
  isl::map cells = getCells(plan.leaves[position].statement, access);
  if (position >= sliced.begin && position < sliced.end)
    return keepSliced(cells, node, sliced.getLevel());
  // A copy around that loop touches the same in every range of it.
  isl::map iterations;
  for (const PlacedLeaf &leaf : plan.getLeaves(sliced))
    addTo(iterations, keepSliced(isl::map::from_domain(leaf.statement.domain),
                                 node, sliced.getLevel()));
  return isl::manage(isl_map_add_dims(
                         keepOuter(cells, node.getLevel()).release(), isl_dim_in,
                         1))
      .intersect_domain(iterations.domain());
}

Footprints nu::getKernelFootprints(const Plan &plan, const Node &node) {
  Node sliced = findSlicedLoop(plan, node);
  unsigned depth = std::max(getGridDepth(plan, node), sliced.depth);
  Footprints all;
  for (const Node &part : plan.getChildren({sliced.begin, sliced.end, depth}))
    addPart(plan, part, depth, all);
  for (Footprint &footprint : llvm::make_second_range(all))
    for (isl::map *cells :
         {&footprint.reads, &footprint.writes, &footprint.certainWrites})
      *cells = keepSliced(*cells, node, sliced.getLevel());
  for (unsigned position = node.begin; position < node.end; ++position)
    for (const Access &access : plan.leaves[position].statement.accesses)
      if ((position < sliced.begin || position >= sliced.end) &&
          !access.array->isScratch())
        addTo(all[access.array].reads,
              getSlicedCells(plan, node, sliced, position, access));
  return all;
}

isl::map nu::getScratchCells(const Plan &plan, const Node &node,
                             const Array &array) {
  Node sliced = findSlicedLoop(plan, node);
  isl::map all;
  for (unsigned position = node.begin; position < node.end; ++position)
    for (Access access : plan.leaves[position].statement.accesses) {
      access.isConditional = false;
      if (access.array == &array)
        addTo(all, getSlicedCells(plan, node, sliced, position, access));
    }
  return all;
}

bool nu::isBox(const isl::map &cells, unsigned depth, unsigned rank) {
  isl::set points = cells.wrap().flatten();
  isl::set box = isl::set::universe(points.space());
  for (unsigned d = 0; d < rank; ++d)
    box = box.intersect(
        hullOf(points.eliminate(isl::dim::set, depth, d)
                   .eliminate(isl::dim::set, depth + d + 1, rank - d - 1)));
  return box.is_subset(points).is_true();
}

/// How the subscripts of some access of `array` move with the loop at `node`.
static SmallVector<int64_t> readSlopes(const Plan &plan, const Node &node,
                                       const Array &array) {
  for (const PlacedLeaf &leaf : plan.getLeaves(node))
    for (const Access &access : leaf.statement.accesses)
      if (access.array == &array && access.subscripts)
        return llvm::map_to_vector(
            *access.subscripts, [&](const isl::pw_aff &subscript) {
              // A clamped subscript goes by its steepest case.
              int64_t steepest = 0;
              for (const Piece &piece : piecesOf(subscript))
                if (int64_t slope =
                        slopeOf(piece.value, node.getLevel()).value_or(0);
                    std::abs(slope) > std::abs(steepest))
                  steepest = slope;
              return steepest;
            });
  return {};
}

SmallVector<int64_t> nu::guessSlopes(const Plan &plan, const Node &node,
                                     const Array &array,
                                     const isl::map &cells) {
  SmallVector<int64_t> slopes =
      readSlopes(plan, findSlicedLoop(plan, node), array);
  if (!isSpread(plan, node) || llvm::any_of(slopes, std::identity()))
    return slopes;
  // A loop over tiles shows in no subscript, only in the bounds of one.
  unsigned level = node.getLevel();
  isl::set points = cells.wrap().flatten();
  slopes.assign(array.dimensions.size(), 0);
  for (auto [d, slope] : llvm::enumerate(slopes)) {
    Bounds bounds = boundsOf(
        hullOf(shadowOf(points, level + 2 + d)
                   .project_out(isl::dim::set, level + 1, d)),
        level + 1);
    for (const isl::aff &lower : bounds.lower) {
      slope = slopeOf(lower, level).value_or(0);
      if (slope && llvm::any_of(bounds.upper, [&](const isl::aff &upper) {
            return slopeOf(upper, level) == slope;
          }))
        return slopes;
    }
    slope = 0;
  }
  return slopes;
}
