//===- StatementEditor.cpp - New statements from old ones -----------------===//

#include "StatementEditor.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::nu;

Statement nu::restrictTo(Statement statement, const isl::set &domain) {
  statement.domain =
      statement.domain.intersect(domain).coalesce().remove_redundancies();
  for (Access &access : statement.accesses)
    access.cells = access.cells.intersect_domain(statement.domain).coalesce();
  return statement;
}

SmallVector<Mapping> nu::casesOf(const isl::map &map) {
  SmallVector<Mapping> cases;
  map.as_pw_multi_aff().coalesce().foreach_piece(
      [&](const isl::set &where, const isl::multi_aff &value) {
        // A quotient that is exact in its case must be whole everywhere.
        cases.push_back({where, value.floor()});
        return isl::stat::ok();
      });
  return cases;
}

Access nu::addScalar(Model &model, const Statement &statement, StringRef name,
                     Value value) {
  Array &scalar = model.arrays.emplace_back(Array{name.str(), value.getType()});
  scalar.isWritten = scalar.isScalar = true;
  SmallVector<isl::aff> counters;
  for (unsigned d = 0; d < statement.loops.size(); ++d)
    counters.push_back(dimension(statement.domain.space(), d));
  Access read{.array = &scalar, .isWrite = false, .value = value};
  read.subscripts.emplace(counters.begin(), counters.end());
  read.cells = tupleOf(statement.domain.space(), counters)
                   .as_map()
                   .intersect_domain(statement.domain);
  return read;
}

void nu::removeDeadCode(Statement &statement) {
  DenseSet<Operation *> live = statement.findLiveOps();
  // The model's subscripts stand in for those of the operations.
  DenseSet<Operation *> modelled;
  for (const Access &access : statement.accesses)
    if (access.subscripts)
      modelled.insert(access.op);
  DenseSet<Value> needed;
  for (Operation *op : live)
    if (!modelled.contains(op))
      needed.insert_range(op->getOperands());
  for (const Access &access : statement.accesses)
    if (access.isWrite)
      needed.insert(access.value);

  llvm::erase_if(statement.ops,
                 [&](Operation *op) { return !live.contains(op); });
  llvm::erase_if(statement.accesses, [&](const Access &access) {
    return !needed.contains(access.value);
  });
  llvm::erase_if(statement.borrowedIndices, [&](const auto &index) {
    return !needed.contains(index.first);
  });
}

/// Clones the operations of `from`, and returns its accesses in the clones.
SmallVector<Access> StatementEditor::clone(const Statement &from,
                                           OpBuilder builder,
                                           IRMapping &mapping) {
  for (const Access &access : from.accesses)
    if (!access.op && !access.isWrite)
      mapping.map(access.value,
                  block.addArgument(access.value.getType(), from.loc));
  for (Operation *op : from.ops)
    builder.clone(*op, mapping);
  SmallVector<Access> accesses = from.accesses;
  for (Access &access : accesses) {
    access.op = access.op ? mapping.lookup(access.op) : nullptr;
    access.value = mapping.lookupOrDefault(access.value);
  }
  return accesses;
}

static bool isResult(const Access &access) {
  return access.isWrite && !access.op;
}

StatementEditor::StatementEditor(Model &model, const Statement &original,
                                 const isl::set &domain)
    : model(model), original(original), edited(original),
      block(model.rewrittenOps.emplaceBlock()) {
  edited.domain = edited.domain.intersect(domain);
  OpBuilder builder(original.loc.getContext());
  builder.setInsertionPointToEnd(&block);
  edited.accesses = clone(original, builder, copies);
  SmallVector<Value> values;
  for (const Access &access :
       llvm::make_filter_range(edited.accesses, isResult))
    values.push_back(access.value);
  results = UnrealizedConversionCastOp::create(builder, original.loc,
                                               TypeRange(), values);
}

void StatementEditor::replaceRead(const Access &read,
                                  const Statement &expression) {
  IRMapping mapping;
  for (const auto &[value, function] : expression.borrowedIndices) {
    mapping.map(value, block.addArgument(value.getType(), value.getLoc()));
    edited.borrowedIndices.emplace_back(mapping.lookup(value), function);
  }
  Access replaced = edited.accesses[&read - original.accesses.data()];
  SmallVector<Access> accesses =
      clone(expression, OpBuilder(replaced.op ? replaced.op : &block.front()),
            mapping);
  replaced.value.replaceAllUsesWith(accesses.pop_back_val().value);
  for (Access &access : accesses) {
    access.isConditional |= access.op && read.isConditional;
    edited.accesses.push_back(access);
  }
}

void StatementEditor::eraseWrite(const Access &write) {
  Access &erased = edited.accesses[&write - original.accesses.data()];
  if (erased.op)
    erased.op->erase();
  else
    results->eraseOperand(
        llvm::count_if(ArrayRef(edited.accesses.begin(), &erased), isResult));
  // The other accesses keep their places until the end.
  erased = {};
}

void StatementEditor::addRead(const Access &read) {
  Value value = block.addArgument(read.value.getType(), read.value.getLoc());
  copies.lookup(read.value).replaceAllUsesWith(value);
  edited.accesses.emplace_back(read).value = value;
}

void StatementEditor::addWrite(const Access &write) {
  results->insertOperands(results->getNumOperands(),
                          copies.lookup(write.value));
  edited.accesses.push_back(write);
}

Value StatementEditor::getZero(Type type) {
  OpBuilder builder(&block.front());
  return arith::ConstantOp::create(builder, original.loc,
                                   builder.getZeroAttr(type));
}

void StatementEditor::dropValue(Value value) {
  copies.lookup(value).replaceAllUsesWith(getZero(value.getType()));
}

void StatementEditor::erase(Operation *op) {
  Operation *copy = copies.lookup(op);
  for (Access &access : edited.accesses)
    if (access.op && copy->isAncestor(access.op))
      access = {};
  copy->erase();
}

/// Makes each condition around the value of `result` yield it.
void StatementEditor::passOutOfConditions(OpOperand &result) {
  auto isNested = [&](Value value) {
    return value.getParentBlock() != &block &&
           block.findAncestorOpInBlock(*value.getParentBlock()->getParentOp());
  };
  while (isNested(result.get())) {
    Value value = result.get();
    auto branch = cast<scf::IfOp>(value.getParentRegion()->getParentOp());
    OpBuilder builder(branch);
    SmallVector<Type> types(branch.getResultTypes());
    types.push_back(value.getType());
    auto wider = scf::IfOp::create(builder, branch.getLoc(), types,
                                   branch.getCondition());
    for (auto [from, to] :
         llvm::zip(branch->getRegions(), wider->getRegions())) {
      to.takeBody(from);
      scf::IfOp::ensureTerminator(to, builder, branch.getLoc());
      Operation *yield = to.front().getTerminator();
      yield->insertOperands(
          yield->getNumOperands(),
          value.getParentRegion() == &to ? value : getZero(value.getType()));
    }
    branch->replaceAllUsesWith(wider.getResults().drop_back());
    branch.erase();
    result.set(wider.getResults().back());
  }
}

/// Only `arith` folds to the bits that the machine would compute.
void StatementEditor::foldConstants() {
  block.walk([](Operation *op) {
    SmallVector<OpFoldResult> folded;
    auto isConstant = [](Value value) {
      return matchPattern(value, m_Constant());
    };
    if (!isa<arith::ArithDialect>(op->getDialect()) ||
        op->getNumOperands() == 0 ||
        !llvm::all_of(op->getOperands(), isConstant) ||
        failed(op->fold(folded)) || folded.size() != 1)
      return;
    OpBuilder builder(op);
    Value result = dyn_cast<Value>(folded[0]);
    if (!result)
      if (auto constant = arith::ConstantOp::materialize(
              builder, cast<Attribute>(folded[0]), op->getResult(0).getType(),
              op->getLoc()))
        result = constant;
    if (result)
      op->getResult(0).replaceAllUsesWith(result);
  });
}

/// Brings the values of the accesses up to date, and puts them in order.
void StatementEditor::collectAccesses() {
  llvm::erase_if(edited.accesses,
                 [](const Access &access) { return !access.array; });
  unsigned result = 0;
  for (Access &access : edited.accesses)
    if (access.isWrite)
      access.value = access.op ? cast<StoreOp>(access.op).getValue()
                               : results->getOperand(result++);

  DenseMap<Operation *, unsigned> times;
  unsigned time = 0;
  block.walk([&](Operation *op) { times[op] = ++time; });
  auto getTime = [&](const Access &access) {
    return times.lookup(isResult(access) ? results : access.op);
  };
  llvm::sort(edited.accesses, [&](const Access &a, const Access &b) {
    return getTime(a) < getTime(b);
  });
}

const Statement *StatementEditor::finish(int offset) {
  edited.position += offset;
  for (OpOperand &result : results->getOpOperands())
    passOutOfConditions(result);
  foldConstants();
  collectAccesses();
  edited.ops = llvm::to_vector(llvm::make_pointer_range(llvm::drop_end(block)));
  removeDeadCode(edited);
  // A call may set `errno`.
  if (llvm::none_of(edited.accesses, std::mem_fn(&Access::isWrite)) &&
      llvm::none_of(edited.findLiveOps(), llvm::IsaPred<LibmOp>))
    return nullptr;
  return addStatement(model, restrictTo(edited, edited.domain));
}

void nu::addUsedValues(Operation *op, SetVector<Value> &values) {
  op->walk<WalkOrder::PreOrder>([&](Operation *user) {
    for (Value operand : user->getOperands())
      if (Operation *owner = operand.getParentBlock()->getParentOp();
          !owner || !op->isAncestor(owner))
        values.insert(operand);
  });
}
