//===- Expansion.cpp - Moves the values of an array to scratch ------------===//

#include "Expansion.h"

#include "StatementEditor.h"

using namespace mlir;
using namespace mlir::nu;

namespace {

class Expansion {
public:
  Expansion(Schedule &schedule, ArrayRef<const Statement *> statements,
            unsigned depth, const Array *array, const Array *copies)
      : schedule(schedule), statements(statements), depth(depth), array(array),
        copies(copies), uses(findUses(schedule, array)) {}

  Refusal apply();

private:
  bool isInside(const Use &use) const {
    return llvm::is_contained(statements, use.statement);
  }
  isl::map getCopy(const Statement &statement, int64_t lag) const;
  Access redirect(Access access, const isl::map &copy) const;
  Refusal addTransfer(const Use &use, const isl::set &domain, Access from,
                      Access to);
  Refusal moveRead(const Use &read, Access &moved);
  bool fillsOwnCopy(const Use &write) const;
  Refusal moveWrite(const Use &write, Access &moved);

  Schedule &schedule;
  ArrayRef<const Statement *> statements;
  unsigned depth;
  const Array *array;
  const Array *copies;
  SmallVector<Use> uses;
  /// What each statement becomes: itself, and the transfers around it.
  Replacements replacements;
};

} // namespace

/// From an iteration to its own copy, or to that of `lag` iterations earlier.
isl::map Expansion::getCopy(const Statement &statement, int64_t lag) const {
  isl::space space = statement.domain.space();
  SmallVector<isl::aff> counters;
  for (unsigned d = 0; d < depth; ++d)
    counters.push_back(
        addConstant(dimension(space, d), d + 1 == depth ? -lag : 0));
  return tupleOf(space, counters).as_map();
}

/// The function that `map` is, without cases if it needs none.
static SmallVector<isl::pw_aff> toFunctions(const isl::map &map) {
  isl::map hull = map.affine_hull();
  SmallVector<Mapping> cases =
      casesOf(hull.is_single_valued().is_true() ? hull : map);
  SmallVector<isl::pw_aff> functions(countDims(map.range()));
  for (auto [d, function] : llvm::enumerate(functions)) {
    for (const auto &[where, value] : cases) {
      isl::pw_aff piece = value.at(static_cast<int>(d));
      if (cases.size() > 1)
        piece = piece.intersect_domain(where);
      function =
          function.is_null() ? piece : function.union_add(piece).coalesce();
    }
  }
  return functions;
}

Access Expansion::redirect(Access access, const isl::map &copy) const {
  access.array = copies;
  access.cells = copy.flat_range_product(access.cells);
  SmallVector<isl::pw_aff> counters = toFunctions(copy);
  access.subscripts->insert(access.subscripts->begin(), counters.begin(),
                            counters.end());
  return access;
}

/// Adds a statement that copies a cell before a read, or after a write.
Refusal Expansion::addTransfer(const Use &use, const isl::set &domain,
                               Access from, Access to) {
  if (isEmpty(domain))
    return std::nullopt;
  const Statement &owner = *use.statement;
  if (llvm::any_of(uses, [&](const Use &other) {
        int position = other.statement->position;
        return position % Statement::spacing != 0 &&
               std::abs(position - owner.position) < Statement::spacing - 1;
      }))
    return Remark{use.getLoc(), "it has been expanded already"};

  from.isWrite = false;
  to.isWrite = true;
  from.op = to.op = nullptr;
  from.isConditional = to.isConditional = false;
  from.reduction = to.reduction = std::nullopt;
  Statement transfer{
      owner.loc, use.access->isWrite ? owner.position + 1 : owner.position - 1,
      owner.loops, owner.domain, owner.indices};
  transfer.accesses = {from, to};
  replacements[&owner].push_back(
      addStatement(schedule.getModel(), restrictTo(transfer, domain)));
  return std::nullopt;
}

Refusal Expansion::moveRead(const Use &read, Access &moved) {
  Origins origins = findOrigins(read, uses);
  isl::map own = getCopy(*read.statement, 0);
  isl::map copy = isl::map::empty(own.space());
  // Scratch starts undefined, so any copy serves for that.
  isl::set exposed = array->isScratch() ? copy.domain() : origins.initial;
  for (const Source &source : origins.sources) {
    if (isInside(source.write))
      copy = copy.unite(
          source.writers.apply_range(getCopy(*source.write.statement, 0)));
    else
      exposed = exposed.unite(source.writers.domain());
  }
  if (read.access->reduction &&
      !(isEmpty(exposed) && copy.is_subset(own).is_true()))
    return Remark{read.getLoc(), "these updates may change places"};
  if (isEmpty(copy.domain()))
    return std::nullopt;
  if (!copy.is_single_valued().is_true() ||
      !isEmpty(exposed.intersect(copy.domain())))
    return Remark{read.getLoc(), "which write this reads depends on data"};
  if (read.access->isConditional && !array->isScratch() && !isEmpty(exposed))
    return Remark{read.getLoc(), "whether this reads a value from before the "
                                 "loop depends on data"};

  // An exposed cell is free in the previous iteration's copy, which is also
  // where a carried value is read from.
  isl::map previous = getCopy(*read.statement, 1);
  copy = copy.unite(previous.intersect_domain(
                        read.access->cells.domain().subtract(copy.domain())))
             .coalesce();
  moved = redirect(*read.access, copy.is_subset(own).is_true()        ? own
                                 : copy.is_subset(previous).is_true() ? previous
                                                                      : copy);
  return addTransfer(read, exposed, *read.access,
                     redirect(*read.access, previous));
}

/// Whether the iteration has written the cell of `write` by the end of its
/// statement, whether or not that has. Its own copy then has the current value.
bool Expansion::fillsOwnCopy(const Use &write) const {
  Statement after = *write.statement;
  ++after.position;
  after.accesses = {*write.access};
  Access &read = after.accesses.front();
  read.isWrite = false;
  read.op = nullptr;
  Origins origins = findOrigins({&after, &read}, uses);
  return after.domain.is_subset(read.cells.domain()).is_true() &&
         isEmpty(origins.initial) &&
         llvm::all_of(origins.sources, [&](const Source &source) {
           return isInside(source.write) &&
                  source.writers
                      .apply_range(getCopy(*source.write.statement, 0))
                      .is_subset(getCopy(after, 0))
                      .is_true();
         });
}

Refusal Expansion::moveWrite(const Use &write, Access &moved) {
  moved = redirect(*write.access, getCopy(*write.statement, 0));
  SmallVector<Use> remaining =
      llvm::filter_to_vector(uses, [&](const Use &use) {
        return use.access->isWrite || !isInside(use);
      });
  isl::set needed = write.access->cells.domain().subtract(
      findDeadIterations(write, remaining));
  if (write.access->isConditional && !isEmpty(needed) && !fillsOwnCopy(write))
    return Remark{write.getLoc(), "which write is the last depends on data"};
  return addTransfer(write, needed, moved, *write.access);
}

Refusal Expansion::apply() {
  SmallVector<Use> inside = findUses(statements, array);
  for (const Use &use : inside)
    if (!use.access->subscripts)
      return Remark{use.getLoc(), "this subscript is not affine"};
  if (Refusal refusal = checkUnstaged(schedule, inside))
    return refusal;

  for (const Statement *statement : statements) {
    SmallVector<Use> own = findUses(statement, array);
    if (own.empty())
      continue;
    Statement rewritten = *statement;
    for (const Use &use : own) {
      Access &moved =
          rewritten.accesses[use.access - statement->accesses.data()];
      if (Refusal refusal = use.access->isWrite ? moveWrite(use, moved)
                                                : moveRead(use, moved))
        return refusal;
    }
    SmallVector<const Statement *> &list = replacements[statement];
    list.push_back(addStatement(schedule.getModel(), rewritten));
    sortByPosition(list);
  }
  replaceStatements(schedule, replacements);
  return std::nullopt;
}

Array &nu::addCopies(Model &model, const Array &array) {
  Array &copies =
      model.arrays.emplace_back(Array{array.name, array.elementType});
  copies.isWritten = true;
  copies.isScalar = array.isScalar;
  copies.original = &array;
  return copies;
}

Refusal nu::moveToCopies(Schedule &schedule,
                         ArrayRef<const Statement *> statements, unsigned depth,
                         const Array *array, const Array *copies) {
  return Expansion(schedule, statements, depth, array, copies).apply();
}
