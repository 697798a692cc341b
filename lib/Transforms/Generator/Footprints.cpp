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

Footprints nu::getKernelFootprints(const Plan &plan, const Node &node) {
  unsigned depth = getGridDepth(plan, node);
  Footprints all;
  for (const Node &part : plan.getChildren({node.begin, node.end, depth}))
    addPart(plan, part, depth, all);
  for (Footprint &footprint : llvm::make_second_range(all))
    for (isl::map *cells :
         {&footprint.reads, &footprint.writes, &footprint.certainWrites})
      *cells = keepOuter(*cells, node.depth);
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

SmallVector<int64_t> nu::guessSlopes(const Plan &plan, const Node &node,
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
