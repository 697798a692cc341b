//===- Substitute.cpp - Computes a value again where it is read -----------===//

#include "Forwarding.h"

using namespace mlir;
using namespace mlir::nu;

/// The part of its statement that computes the value of `write`, with the
/// operations' own accesses, and a last access that gives the value.
static Statement sliceExpression(const Use &write) {
  const Statement &statement = *write.statement;
  Statement slice = statement;
  slice.ops.clear();
  SetVector<Value> needed;
  needed.insert(write.access->value);
  for (Operation *op : llvm::reverse(statement.ops)) {
    if (llvm::none_of(op->getResults(),
                      [&](Value result) { return needed.contains(result); }))
      continue;
    slice.ops.insert(slice.ops.begin(), op);
    addUsedValues(op, needed);
  }
  llvm::erase_if(slice.accesses, std::mem_fn(&Access::isWrite));
  slice.accesses.push_back({.isWrite = true, .value = write.access->value});
  for (auto [loop, index] : llvm::zip(statement.loops, statement.indices))
    if (loop->index)
      slice.borrowedIndices.emplace_back(loop->index, index);
  removeDeadCode(slice);
  return slice;
}

/// `expression`, as the iterations that `writer` maps to its own compute it.
static Statement moveExpression(Statement expression, const Mapping &writer) {
  expression.domain = writer.where;
  for (isl::pw_aff &index : llvm::make_second_range(expression.borrowedIndices))
    index = index.pullback(writer.value);
  for (Access &access : llvm::drop_end(expression.accesses)) {
    access.cells = writer.value.as_map()
                       .intersect_domain(writer.where)
                       .apply_range(access.cells);
    if (access.subscripts)
      for (isl::pw_aff &subscript : *access.subscripts)
        subscript = subscript.pullback(writer.value);
  }
  return expression;
}

/// The iterations of `read` before which `write` may have changed what
/// `operand` read in the iteration that `writers` gives.
static isl::set findClobbered(const Use &read, const isl::map &writers,
                              const Use &operand, const Use &write) {
  isl::map overwriters =
      operand.access->cells.apply_range(write.access->cells.reverse())
          .intersect(getOrder(operand, write));
  return writers.apply_range(overwriters)
      .intersect(getOrder(write, read).reverse())
      .domain();
}

/// Narrows `writers` to the iterations of `read` that find the operands of
/// `expression` as `source` found them.
static Refusal keepIntact(const Schedule &schedule, const Use &read,
                          const Statement &source, const Statement &expression,
                          isl::map &writers) {
  for (const Access &operand : source.accesses) {
    if (operand.isWrite || llvm::none_of(llvm::drop_end(expression.accesses),
                                         [&](const Access &used) {
                                           return used.value == operand.value;
                                         }))
      continue;
    for (const Use &write : findUses(schedule, operand.array)) {
      if (!write.access->isWrite)
        continue;
      writers = writers.intersect_domain(writers.domain().subtract(
          findClobbered(read, writers, {&source, &operand}, write)));
      if (isEmpty(writers.domain()))
        return Remark{write.getLoc(),
                      llvm::formatv("this overwrites '{0}' before the value "
                                    "that is computed from it is read",
                                    operand.array->name)};
    }
  }
  return std::nullopt;
}

static Refusal addExpressions(const Schedule &schedule, const Use &read,
                              const Source &source,
                              std::vector<Statement> &found) {
  if (!source.isCertain)
    return Remark{read.getLoc(), "which write this reads depends on data"};
  Statement expression = sliceExpression(source.write);
  if (llvm::any_of(expression.findLiveOps(), llvm::IsaPred<StoreOp, LocalOp>))
    return Remark{source.write.getLoc(), "computing this value stores others"};
  isl::map writers = source.writers;
  if (Refusal refusal = keepIntact(schedule, read, *source.write.statement,
                                   expression, writers))
    return refusal;
  for (const Mapping &writer : casesOf(writers))
    found.push_back(moveExpression(expression, writer));
  return std::nullopt;
}

Refusal nu::substitute(Schedule &schedule, LoopId loop, StringRef name) {
  return forwardValues(
      schedule, loop, name,
      [&](const Use &read, const Origins &origins,
          std::vector<Statement> &found) {
        Refusal obstacle;
        for (const Source &source : origins.sources)
          if (Refusal refusal = addExpressions(schedule, read, source, found))
            obstacle = refusal;
        return obstacle;
      });
}
