//===- Preload.cpp - Saves values before a loop overwrites them -----------===//

#include "Editing.h"
#include "StatementEditor.h"

using namespace mlir;
using namespace mlir::nu;

/// Whether a later iteration of the loop at `node` overwrites what `read`
/// reads.
static bool isOverwritten(const Schedule &schedule, const Node &node,
                          const Leaf &leaf, const Access &read) {
  for (const Leaf &other : schedule.getLeaves(node)) {
    for (const Conflict &conflict :
         schedule.getDependence(leaf, other).conflicts) {
      if (conflict.source != &read)
        continue;
      Pairs pairs = Pairs(leaf, other, conflict.pairs).within(node.getLevel());
      if (!pairs.wherePositive(pairs.getDistance(node.getLevel())).isEmpty())
        return true;
    }
  }
  return false;
}

/// Points `read` at a new scalar, and returns the statement that fills that.
static const Statement *saveAhead(Model &model, const Statement &statement,
                                  Access &read) {
  Access load = read;
  load.op = nullptr;
  Access store =
      addScalar(model, statement, read.array->name + ".old", read.value);
  read.array = store.array;
  read.subscripts = store.subscripts;
  read.cells = store.cells;
  store.isWrite = true;

  Statement &copy = model.statements.emplace_back(statement);
  --copy.position;
  copy.ops.clear();
  copy.accesses = {load, store};
  return &copy;
}

Refusal nu::preload(Schedule &schedule, LoopId loop, const Array *array) {
  Model &model = schedule.getModel();
  Node node = schedule.getNode(loop);
  Replacements replacements;
  for (const Leaf &leaf : schedule.getLeaves(node)) {
    const Statement &statement = *leaf.statement;
    if (replacements.contains(&statement) ||
        statement.position % Statement::spacing != 0)
      continue;
    // What is copied in for it has the position that the saved value would get.
    if (llvm::any_of(findUses(schedule, array), [&](const Use &use) {
          return use.access->isWrite &&
                 use.statement->position == statement.position - 1;
        }))
      continue;
    Statement rewritten = statement;
    SmallVector<const Statement *> list;
    for (auto [access, copy] :
         llvm::zip_equal(statement.accesses, rewritten.accesses)) {
      if (access.array == array && access.isWrite)
        break;
      if (access.array == array && access.subscripts && !access.isConditional &&
          !access.reduction && isOverwritten(schedule, node, leaf, access))
        list.push_back(saveAhead(model, statement, copy));
    }
    if (list.empty())
      continue;
    list.push_back(&model.statements.emplace_back(rewritten));
    replacements[&statement] = list;
  }
  if (replacements.empty())
    return Remark{schedule[loop].loc,
                  "no later iteration overwrites what one reads of it"};
  if (Refusal refusal = checkUnstaged(schedule, findUses(schedule, array)))
    return refusal;
  replaceStatements(schedule, replacements);
  return findViolation(schedule, schedule.getRoot());
}
