//===- Dependences.cpp - Which iterations must keep their order -----------===//

#include "Nu/Analysis/Dependences.h"

#include "Nu/Dialect/Atomics.h"

using namespace mlir;
using namespace mlir::nu;

StringRef Conflict::getKind() const {
  if (isFlow())
    return "flow";
  return source->isWrite ? "output" : "anti";
}

isl::aff nu::onFirst(const isl::aff &function, unsigned secondDepth) {
  return isl::manage(
      isl_aff_add_dims(function.copy(), isl_dim_in, secondDepth));
}

isl::aff nu::onSecond(const isl::aff &function, unsigned firstDepth) {
  return isl::manage(
      isl_aff_insert_dims(function.copy(), isl_dim_in, 0, firstDepth));
}

/// The pairs of iterations, in any order, at which the accesses touch one cell.
static isl::set getCollisions(const Access &first, const Access &second) {
  return first.cells.apply_range(second.cells.reverse()).wrap().flatten();
}

/// The read of the key of `use`, if its statement makes it.
static const Access *findKey(const Use &use) {
  for (const Access &access : use.statement->accesses)
    if (use.access->key && access.op == use.access->key->load)
      return &access;
  return nullptr;
}

static isl::set getCollisions(const Use &first, const Use &second) {
  isl::set pairs = getCollisions(*first.access, *second.access);
  const Access *firstKey = findKey(first), *secondKey = findKey(second);
  if (firstKey && secondKey &&
      first.access->key->pattern == second.access->key->pattern)
    return pairs.intersect(getCollisions(*firstKey, *secondKey));
  return pairs;
}

/// The pairs of iterations in which that of `source` runs first as written.
static isl::set getSourceOrder(const Statement &source, const Statement &sink) {
  isl::map same = isl::map::universe(
      source.domain.space().map_from_domain_and_range(sink.domain.space()));
  isl::map before = isl::map::empty(same.space());
  int depth = 0;
  for (auto [a, b] : llvm::zip(source.loops, sink.loops)) {
    if (a != b)
      break;
    before =
        before.unite(same.order_lt(isl::dim::in, depth, isl::dim::out, depth));
    same = same.equate(isl::dim::in, depth, isl::dim::out, depth);
    ++depth;
  }
  if (source.position < sink.position)
    before = before.unite(same);
  return before.wrap().flatten();
}

isl::set nu::getOrderedPairs(const Use &first, const Use &second,
                             unsigned sharedDepth) {
  isl::set order = getSourceOrder(*first.statement, *second.statement);
  isl::set pairs = getCollisions(first, second);
  int offset = static_cast<int>(first.statement->loops.size());
  auto equate = [&](isl::set set, unsigned count) {
    for (int d = 0; d < static_cast<int>(count); ++d)
      set = isl::manage(isl_set_equate(set.release(), isl_dim_set, d,
                                       isl_dim_set, offset + d));
    return set;
  };
  if (first.statement == second.statement && first.access < second.access)
    order = order.unite(equate(pairs, offset));
  return equate(pairs.intersect(order), sharedDepth);
}

/// Whether both are atomic updates whose order does not matter.
static bool commute(const Access &first, const Access &second) {
  std::optional<arith::AtomicRMWKind> kind = getAtomicKind(first.op);
  return kind && kind == getAtomicKind(second.op);
}

static Dependence computeDependence(const Statement &source,
                                    const Statement &sink) {
  Dependence dependence;
  isl::set order;
  for (const Access &first : source.accesses) {
    for (const Access &second : sink.accesses) {
      if (first.array != second.array || (!first.isWrite && !second.isWrite) ||
          commute(first, second))
        continue;
      if (order.is_null())
        order = getSourceOrder(source, sink);
      isl::set pairs = getCollisions({&source, &first}, Use{&sink, &second})
                           .intersect(order)
                           .coalesce();
      if (isEmpty(pairs))
        continue;
      dependence.conflicts.push_back({&first, &second, pairs});
      if (!dependence.conflicts.back().isReorderable())
        dependence.pairs =
            dependence.pairs.is_null() ? pairs : dependence.pairs.unite(pairs);
    }
  }
  if (dependence.conflicts.size() > 1 && !dependence.pairs.is_null())
    dependence.pairs = dependence.pairs.coalesce();
  return dependence;
}

const Dependence &Dependences::get(const Statement *source,
                                   const Statement *sink) {
  auto [entry, isNew] = known.try_emplace({source, sink});
  if (isNew)
    entry->second = computeDependence(*source, *sink);
  return entry->second;
}
