//===- Isolate.cpp - Parts a recurrence from the work that feeds it -------===//

#include "Editing.h"
#include "StatementEditor.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::nu;

namespace {

/// What in a statement has to wait for an earlier iteration. The rest is early.
class Recurrence {
public:
  Recurrence(const Statement &statement,
             const DenseSet<const Access *> &carried);

  /// Whether there is both early arithmetic and something late.
  bool canBeParted() const;
  SmallVector<const Statement *> part(Model &model) const;

private:
  bool mustWait(const Access &access) const;
  bool visit(Operation *op);
  void pass(Value value);
  void keep(StatementEditor &editor, bool keepsLate) const;

  const Statement &statement;
  const DenseSet<const Access *> &carried;
  DenseSet<Operation *> live;
  SmallVector<const Access *> lateAccesses;
  DenseSet<Value> late;
  /// The operations that go to one side whole, and whether that is the late
  /// one. The conditions around them go to both.
  llvm::MapVector<Operation *, bool> sides;

  /// The early values that late code needs.
  SetVector<Value> passed;
};

} // namespace

Recurrence::Recurrence(const Statement &statement,
                       const DenseSet<const Access *> &carried)
    : statement(statement), carried(carried), live(statement.findLiveOps()) {
  for (const Access &access : statement.accesses) {
    if (!access.op && !access.isWrite && mustWait(access)) {
      late.insert(access.value);
      lateAccesses.push_back(&access);
    }
  }
  for (Operation *op : statement.ops)
    visit(op);
  for (const Access &access : statement.accesses) {
    if (!access.op && access.isWrite &&
        (mustWait(access) || late.contains(access.value))) {
      pass(access.value);
      lateAccesses.push_back(&access);
    }
  }
}

bool Recurrence::mustWait(const Access &access) const {
  return carried.contains(&access) ||
         llvm::any_of(lateAccesses, [&](const Access *earlier) {
           return earlier->array == access.array &&
                  (earlier->isWrite || access.isWrite) &&
                  !earlier->cells.intersect(access.cells).is_empty().is_true();
         });
}

void Recurrence::pass(Value value) {
  if (!late.contains(value) && live.contains(value.getDefiningOp()))
    passed.insert(value);
}

/// Returns whether some of `op` is late.
bool Recurrence::visit(Operation *op) {
  if (!live.contains(op) || op->hasTrait<OpTrait::IsTerminator>())
    return false;
  if (auto branch = dyn_cast<scf::IfOp>(op);
      branch && !late.contains(branch.getCondition())) {
    bool holdsLate = false;
    for (Region &arm : op->getRegions())
      for (Operation &nested : arm.getOps())
        holdsLate |= visit(&nested);
    for (OpResult result : op->getResults()) {
      std::array<Value, 2> choices{
          branch.thenYield().getOperand(result.getResultNumber()),
          branch.elseYield().getOperand(result.getResultNumber())};
      if (!late.contains(choices[0]) && !late.contains(choices[1]))
        continue;
      holdsLate = late.insert(result).second;
      for (Value choice : choices)
        pass(choice);
    }
    if (holdsLate)
      pass(branch.getCondition());

    return holdsLate;
  }

  SetVector<Value> operands;
  addUsedValues(op, operands);
  SmallVector<const Access *> accesses;
  for (const Access &access : statement.accesses) {
    if (!access.op || !op->isAncestor(access.op))
      continue;
    accesses.push_back(&access);
    if (access.op == op && access.subscripts) {
      operands.clear();
      if (access.isWrite)
        operands.insert(access.value);
    }
  }
  bool isLate =
      llvm::any_of(operands,
                   [&](Value value) { return late.contains(value); }) ||
      llvm::any_of(accesses,
                   [&](const Access *access) { return mustWait(*access); });
  sides[op] = isLate;
  if (!isLate)
    return false;
  late.insert_range(op->getResults());
  lateAccesses.append(accesses);
  for (Value operand : operands)
    pass(operand);
  return true;
}

bool Recurrence::canBeParted() const {
  auto isNumber = [](Value value) {
    return value.getType().isIntOrIndexOrFloat();
  };
  return !lateAccesses.empty() && llvm::all_of(passed, isNumber) &&
         llvm::all_of(sides,
                      [&](auto side) {
                        return llvm::all_of(side.first->getResults(), isNumber);
                      }) &&
         llvm::any_of(sides, [](auto side) {
           return !side.second && !isa<LoadOp>(side.first);
         });
}

/// Removes the other side.
void Recurrence::keep(StatementEditor &editor, bool keepsLate) const {
  for (const Access &access : statement.accesses)
    if (!access.op && access.isWrite &&
        llvm::is_contained(lateAccesses, &access) != keepsLate)
      editor.eraseWrite(access);
  for (Value value : late)
    if (!keepsLate && !sides.contains(value.getDefiningOp()))
      editor.dropValue(value);
  for (auto [op, isLate] : llvm::reverse(sides)) {
    if (isLate == keepsLate)
      continue;
    for (Value result : op->getResults())
      editor.dropValue(result);
    editor.erase(op);
  }
}

SmallVector<const Statement *> Recurrence::part(Model &model) const {

  StatementEditor first(model, statement, statement.domain);
  StatementEditor second(model, statement, statement.domain);
  for (Value value : passed) {
    Access access = addScalar(model, statement, "term", value);
    second.addRead(access);
    access.isWrite = true;
    first.addWrite(access);
  }
  keep(first, /*keepsLate=*/false);
  keep(second, /*keepsLate=*/true);
  const Statement *early = first.finish(/*offset=*/-1);
  const Statement *rest = second.finish();
  if (!early || !rest)
    return {};
  return {early, rest};
}

Refusal nu::isolate(Schedule &schedule, LoopId loop) {
  Node node = schedule.getNode(loop);
  DenseSet<const Access *> carried;
  for (const Pairs &all : getPairs(schedule, node, node.getLevel())) {
    isl::set across =
        all.wherePositive(all.getDistance(node.getLevel())).getSet();
    for (const Conflict &conflict :
         schedule.getDependence(*all.source, *all.sink).conflicts)
      if (!isEmpty(conflict.pairs.intersect(across)))
        carried.insert_range(std::array{conflict.source, conflict.sink});
  }

  Replacements replacements;
  for (const Statement *statement : getStatements(schedule, node)) {
    // The early part takes the position before it, and all of it must be here.
    bool isFree = statement->position % Statement::spacing == 0 &&
                  llvm::count_if(schedule.leaves, [&](const Leaf &leaf) {
                    return llvm::is_contained(
                        {0, 1}, statement->position - leaf.statement->position);
                  }) == 1;
    Recurrence recurrence(*statement, carried);
    if (isFree && recurrence.canBeParted())
      if (SmallVector<const Statement *> parts =
              recurrence.part(schedule.getModel());
          !parts.empty())
        replacements[statement] = parts;
  }
  if (replacements.empty())
    return Remark{schedule[loop].loc,
                  "no statement has both a recurrence and other work"};
  replaceStatements(schedule, replacements);
  return findViolation(schedule, schedule.getRoot());
}
