//===- Reduce.cpp - Lets the updates of a cell change places --------------===//

#include "Editing.h"

#include "Nu/Analysis/Reductions.h"
#include "Nu/Dialect/Utils.h"

using namespace mlir;
using namespace mlir::nu;

/// `statement` with its update of `array` marked, if it has one.
static std::optional<Statement> markUpdate(const Statement &statement,
                                           const Array *array) {
  std::optional<Update> update = findUpdate(statement, array);
  if (!update)
    return std::nullopt;
  Statement marked = statement;
  for (const Access *access : update->accesses)
    marked.accesses[access - statement.accesses.data()].reduction =
        update->kind;
  // Partial sums may overflow where the whole does not.
  llvm::for_each(update->chain, allowOverflow);
  return marked;
}

Refusal nu::reduce(Schedule &schedule, LoopId loop, const Array *array) {
  Replacements replacements;
  for (const Leaf &leaf : schedule.getLeaves(schedule.getNode(loop)))
    if (!replacements.contains(leaf.statement))
      if (std::optional<Statement> marked = markUpdate(*leaf.statement, array))
        replacements[leaf.statement] = {
            &schedule.getModel().statements.emplace_back(*marked)};
  if (replacements.empty())
    return Remark{schedule[loop].loc,
                  llvm::formatv("'{0}' is neither a sum, product, minimum or "
                                "maximum, nor a linear recurrence of this loop",
                                array->name)};
  replaceStatements(schedule, replacements);
  return std::nullopt;
}
