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

/// Drops the loops from the kernel at `node` up to the one at `level`, and
/// those inside that.
static isl::map keepSliced(const isl::map &cells, const Node &node,
                           unsigned level) {
  if (cells.is_null())
    return cells;
  return keepOuter(cells, level + 1)
      .project_out(isl::dim::in, node.getLevel(), level - node.getLevel())
      .coalesce();
}

/// Zeros, but for the first subscript of `cells` whose two bounds have one
/// slope along the last of the loops that they are for.
static SmallVector<int64_t> findSlopesOfBounds(const isl::map &cells) {
  isl::set points = cells.wrap().flatten();
  unsigned rank = countDims(cells.range()), first = countDims(points) - rank;
  SmallVector<int64_t> slopes(rank);
  for (unsigned d = 0; d < rank; ++d) {
    Bounds bounds = boundsOf(hullOf(shadowOf(points, first + d + 1)
                                        .project_out(isl::dim::set, first, d)),
                             first);
    for (const isl::aff &lower : bounds.lower) {
      int64_t slope = slopeOf(lower, first - 1).value_or(0);
      if (slope && llvm::any_of(bounds.upper, [&](const isl::aff &upper) {
            return slopeOf(upper, first - 1) == slope;
          })) {
        slopes[d] = slope;
        return slopes;
      }
    }
  }
  return slopes;
}

/// Whether `a` and `b` touch rows near each other in every iteration, given
/// that both move by `slope` along subscript `d`.
static bool areNear(const isl::map &a, const isl::map &b, unsigned d,
                    int64_t slope) {
  auto getOffsets = [&](const isl::map &cells) {
    isl::set points = cells.wrap().flatten().remove_divs();
    unsigned level = countDims(cells.domain()) - 1;
    isl::space space = points.space();
    SmallVector<isl::aff> parts;
    for (unsigned outer = 0; outer < level; ++outer)
      parts.push_back(dimension(space, outer));
    parts.push_back(dimension(space, level + 1 + d)
                        .sub(scale(dimension(space, level), slope)));
    return isl::manage(isl_map_move_dims(
        isl_map_from_range(
            points.apply(tupleOf(space, parts).as_map()).release()),
        isl_dim_in, 0, isl_dim_out, 0, level));
  };
  isl::set pairs = getOffsets(a).flat_range_product(getOffsets(b)).range();
  isl::aff distance =
      dimension(pairs.space(), 1).sub(dimension(pairs.space(), 0));
  constexpr int64_t maxHalo = 32;
  int64_t limit = maxHalo + std::abs(slope);
  return minimumOf(distance, pairs).value_or(INT64_MIN) >= -limit &&
         maximumOf(distance, pairs).value_or(INT64_MAX) <= limit;
}

/// Takes out of the reads those that lie far from a slice's own rows, like a
/// pivot's row or the other side of a periodic boundary. One interval for both
/// would hold all the rows between.
static void separateFarReads(Footprint &footprint) {
  constexpr size_t maxFarReads = 4;
  SmallVector<isl::map> pieces;
  for (const isl::basic_set &piece : piecesOf(footprint.reads.wrap()))
    pieces.push_back(isl::set(piece).unwrap());
  auto *main = llvm::find_if(pieces, [&](const isl::map &piece) {
    footprint.slopes = findSlopesOfBounds(piece);
    return llvm::any_of(footprint.slopes, std::identity());
  });
  if (main == pieces.end())
    return;
  const int64_t *slope = llvm::find_if(footprint.slopes, std::identity());
  unsigned d = slope - footprint.slopes.begin();
  isl::map near = *main;
  SmallVector<isl::map, 0> &far = footprint.farReads;
  for (const isl::map &piece : pieces) {
    if (&piece == main || areNear(*main, piece, d, *slope)) {
      addTo(near, piece);
      continue;
    }
    auto *group = llvm::find_if(far, [&](const isl::map &other) {
      return areNear(other, piece, d, 0) || areNear(other, piece, d, *slope);
    });
    if (group == far.end() && far.size() < maxFarReads)
      far.push_back(piece);
    else
      addTo(group == far.end() ? far.back() : *group, piece);
  }
  footprint.reads = near;
}

Footprints nu::getKernelFootprints(const Plan &plan, const Node &node) {
  Node sliced = findSlicedLoop(plan, node);
  unsigned depth = std::max(getGridDepth(plan, node), sliced.depth);
  Footprints all;
  for (const Node &part : plan.getChildren({sliced.begin, sliced.end, depth}))
    addPart(plan, part, depth, all);
  for (Footprint &footprint : llvm::make_second_range(all)) {
    for (isl::map *cells :
         {&footprint.reads, &footprint.writes, &footprint.certainWrites})
      *cells = keepSliced(*cells, node, sliced.getLevel());
    if (isSpread(plan, node) && !footprint.reads.is_null())
      separateFarReads(footprint);
  }
  // Every rank runs the copies around that loop.
  for (unsigned position = node.begin; position < node.end; ++position)
    for (const Access &access : plan.leaves[position].statement.accesses)
      if ((position < sliced.begin || position >= sliced.end) &&
          !access.array->isScratch())
        addTo(all[access.array].commonReads,
              keepOuter(getCells(plan.leaves[position].statement, access),
                        node.getLevel()));
  return all;
}

isl::map nu::getScratchCells(const Plan &plan, const Node &node,
                             const Array &array) {
  Node sliced = findSlicedLoop(plan, node);
  isl::map all;
  for (unsigned position = node.begin; position < node.end; ++position) {
    const Statement &statement = plan.leaves[position].statement;
    for (Access access : statement.accesses) {
      if (access.array != &array)
        continue;
      if (position < sliced.begin || position >= sliced.end)
        return {};
      access.isConditional = false;
      addTo(all,
            keepSliced(getCells(statement, access), node, sliced.getLevel()));
    }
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
  if (cells.is_null())
    return {};
  if (!isSpread(plan, node))
    return readSlopes(plan, node, array);
  // A loop over tiles shows in no subscript, only in the bounds of one. The
  // edges of a clamped or periodic subscript do not show it.
  SmallVector<int64_t> slopes;
  for (const isl::basic_set &piece : piecesOf(cells.wrap())) {
    slopes = findSlopesOfBounds(isl::set(piece).unwrap());
    if (llvm::any_of(slopes, std::identity()))
      break;
  }
  return slopes;
}
