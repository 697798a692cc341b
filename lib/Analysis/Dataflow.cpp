//===- Dataflow.cpp - Which write each read takes its value from ----------===//

#include "Nu/Analysis/Dataflow.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

#include "isl/flow.h"

using namespace mlir;
using namespace mlir::nu;

unsigned nu::countSharedLoops(const Statement &a, const Statement &b) {
  return llvm::mismatch(a.loops, b.loops).first - a.loops.begin();
}

/// Whether a loop inside `statement` holds both accesses, and so repeats them.
static bool shareInnerLoop(const Statement &statement, const Access &a,
                           const Access &b) {
  if (!a.op || !b.op)
    return false;
  for (Operation *op = a.op; !llvm::is_contained(statement.ops, op);) {
    op = op->getParentOp();
    if (isa<DoOp, scf::WhileOp>(op) && op->isAncestor(b.op))
      return true;
  }
  return false;
}

/// Whether `first` may precede `second` in one iteration of their shared loops.
static bool mayPrecede(const Use &first, const Use &second) {
  if (first.statement != second.statement)
    return first.statement->position < second.statement->position;
  if (first.access < second.access)
    return true;
  // Two writes that repeat are both uncertain, so their order cannot matter.
  return first.access->isWrite != second.access->isWrite &&
         shareInnerLoop(*first.statement, *first.access, *second.access);
}

isl::map nu::getOrder(const Use &first, const Use &second) {
  isl::space space = first.statement->domain.space().map_from_domain_and_range(
      second.statement->domain.space());
  auto *order =
      mayPrecede(first, second) ? isl_map_lex_le_first : isl_map_lex_lt_first;
  return isl::manage(order(
      space.release(), countSharedLoops(*first.statement, *second.statement)));
}

/// The first write in `op`, if each way through it overwrites the cell that
/// `use` has.
static const Access *findCover(Operation *op, const Use &use) {
  for (const Access &access : use.statement->accesses)
    if (access.op == op && access.isWrite && access.subscripts &&
        access.array == use.access->array &&
        access.cells.is_equal(use.access->cells).is_true())
      return &access;
  auto findInArm = [&](Block *arm) -> const Access * {
    for (Operation &nested : *arm)
      if (const Access *write = findCover(&nested, use))
        return write;
    return nullptr;
  };
  auto branch = dyn_cast<scf::IfOp>(op);
  return branch && branch.elseBlock() && findInArm(branch.elseBlock())
             ? findInArm(branch.thenBlock())
             : nullptr;
}

/// Whether the old value of the cell of `use` is surely gone after it. Where
/// each arm of a condition writes the cell, the first stands for them all.
static bool kills(const Use &use) {
  const Access &access = *use.access;
  if (!access.isWrite || !access.subscripts || !access.isConditional)
    return access.isWrite && access.subscripts;
  const auto *top = llvm::find_if(use.statement->ops, [&](Operation *op) {
    return access.op && op->isProperAncestor(access.op);
  });
  return top != use.statement->ops.end() && findCover(*top, use) == &access &&
         llvm::none_of(use.statement->accesses, [&](const Access &other) {
           return !other.isWrite && other.array == access.array && other.op &&
                  (*top)->isAncestor(other.op);
         });
}

/// The order of two uses, as `isl_access_level_before` encodes it.
static int compareUses(void *first, void *second) {
  const Use &a = *static_cast<Use *>(first);
  const Use &b = *static_cast<Use *>(second);
  return static_cast<int>(2 * countSharedLoops(*a.statement, *b.statement) +
                          mayPrecede(a, b));
}

namespace {
struct Collector {
  const Access &read;
  SmallVector<Source> &sources;
};
} // namespace

static isl_stat addSource(isl_map *readers, int must, void *use, void *state) {
  auto [read, sources] = *static_cast<Collector *>(state);
  const Use &write = *static_cast<Use *>(use);
  isl::map writers = isl::manage(readers).reverse().coalesce();
  // isl finds the last writer of each cell that the read may touch.
  bool isCertain = must && read.subscripts && !write.access->isConditional;
  auto *alike = llvm::find_if(sources, [&](const Source &source) {
    return source.write.access == write.access && source.isCertain == isCertain;
  });
  if (alike != sources.end())
    alike->writers = alike->writers.unite(writers).coalesce();
  else if (!writers.is_empty().is_true())
    sources.push_back({write, writers, isCertain});
  return isl_stat_ok;
}

Origins nu::findOrigins(const Use &read, ArrayRef<Use> uses) {
  Use sink = read;
  SmallVector<Use> writes = llvm::filter_to_vector(
      uses, [](const Use &use) { return use.access->isWrite; });
  isl_access_info *accesses =
      isl_access_info_alloc(read.access->cells.copy(), &sink, compareUses,
                            static_cast<int>(writes.size()));
  for (Use &write : writes)
    accesses = isl_access_info_add_source(accesses, write.access->cells.copy(),
                                          kills(write), &write);
  isl_flow *flow = isl_access_info_compute_flow(accesses);

  Origins origins;
  Collector collector{*read.access, origins.sources};
  isl_flow_foreach(flow, addSource, &collector);
  origins.initial = isl::manage(isl_flow_get_no_source(flow, /*must=*/1))
                        .unite(isl::manage(isl_flow_get_no_source(flow, 0)))
                        .domain()
                        .coalesce();
  isl_flow_free(flow);

  llvm::sort(origins.sources, [](const Source &a, const Source &b) {
    return a.write.statement->position < b.write.statement->position;
  });
  return origins;
}

/// The iterations of `first` whose cell `second` may touch later.
static isl::set findTouchedLater(const Use &first, const Use &second) {
  return first.access->cells.apply_range(second.access->cells.reverse())
      .intersect(getOrder(first, second))
      .domain();
}

static isl::set findOverwritten(const Use &write, ArrayRef<Use> uses) {
  isl::set overwritten = isl::set::empty(write.statement->domain.space());
  if (write.access->subscripts)
    for (const Use &later : uses)
      if (kills(later))
        overwritten = overwritten.unite(findTouchedLater(write, later));
  return overwritten.coalesce();
}

isl::set nu::findDeadIterations(const Use &write, ArrayRef<Use> uses) {
  isl::set dead = write.access->array->isScratch()
                      ? write.access->cells.domain()
                      : findOverwritten(write, uses);
  for (const Use &read : uses) {
    if (isEmpty(dead))
      break;
    if (read.access->isWrite ||
        isEmpty(findTouchedLater(write, read).intersect(dead)))
      continue;
    for (const Source &source : findOrigins(read, uses).sources)
      if (source.write.access == write.access)
        dead = dead.subtract(source.writers.range()).coalesce();
  }
  return dead;
}

SmallVector<Use> nu::findUses(ArrayRef<const Statement *> statements,
                              const Array *array) {
  SmallVector<Use> uses;
  for (const Statement *statement : statements)
    for (const Access &access : statement->accesses)
      if (access.array == array)
        uses.push_back({statement, &access});
  return uses;
}
