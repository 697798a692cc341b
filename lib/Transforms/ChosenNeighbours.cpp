//===- ChosenNeighbours.cpp - Subscripts that data chooses from a few -----===//

#include "ChosenNeighbours.h"

#include "Nu/Analysis/Cost.h"

#include "Nu/Dialect/Atomics.h"
#include "Nu/Dialect/Utils.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::nu;

/// With more conditions than this, a gather is cheaper.
constexpr size_t maxConditions = 2;
constexpr size_t maxOperations = 32;

namespace {

/// How subscripts follow from indices and from conditions on data.
struct Choice {
  SetVector<Value> conditions;
  /// What lies between the conditions and the subscripts, in order.
  SetVector<Operation *> ops;
};

class Splitter {
public:
  explicit Splitter(RegionOp region);

  void split(LoadOp load);

private:
  bool trace(Value value, Choice &choice, unsigned depth = 0) const;

  DenseSet<Value> data;
};

} // namespace

static bool isPlain(Operation *op) {
  return op->getNumRegions() == 0 && isMemoryEffectFree(op);
}

Splitter::Splitter(RegionOp region) {
  region.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (!isPlain(op) || llvm::any_of(op->getOperands(), [&](Value operand) {
          return data.contains(operand);
        }))
      data.insert_range(op->getResults());
    if (auto loop = dyn_cast<scf::WhileOp>(op)) {
      data.insert_range(loop.getBeforeArguments());
      data.insert_range(loop.getAfterArguments());
    }
  });
}

/// Whether `value` depends on data through conditions only.
bool Splitter::trace(Value value, Choice &choice, unsigned depth) const {
  Operation *op = value.getDefiningOp();
  if (!data.contains(value) || choice.ops.contains(op))
    return true;
  if (value.getType().isInteger(1)) {
    choice.conditions.insert(value);
    return choice.conditions.size() <= maxConditions;
  }
  return op && isPlain(op) && op->getNumResults() == 1 &&
         value.getType().isIntOrIndex() &&
         depth + choice.ops.size() < maxOperations &&
         llvm::all_of(
             op->getOperands(),
             [&](Value operand) {
               return trace(operand, choice, depth + 1);
             }) &&
         choice.ops.insert(op);
}

/// Loads under each outcome of the `open` conditions. The others are `known`.
static Value emitCases(OpBuilder &builder, LoadOp load, const Choice &choice,
                       ArrayRef<Value> open, IRMapping known) {
  Location loc = load.getLoc();
  if (open.empty()) {
    for (Operation *op : choice.ops) {
      SmallVector<Value> folded;
      Operation *copy = builder.clone(*op, known);
      if (succeeded(builder.tryFold(copy, folded)) && !folded.empty()) {
        known.map(op->getResults(), folded);
        copy->erase();
      }
    }
    return builder.clone(*load, known)->getResult(0);
  }
  auto branch = scf::IfOp::create(builder, loc, load.getType(), open.front(),
                                  /*withElseRegion=*/true);
  branch->setAttr(chosenAttrName, builder.getUnitAttr());
  for (bool holds : {true, false}) {
    auto arm = OpBuilder::atBlockBegin(holds ? branch.thenBlock()
                                             : branch.elseBlock());
    known.map(open.front(),
              arith::ConstantOp::create(arm, loc, arm.getBoolAttr(holds)));
    scf::YieldOp::create(
        arm, loc, emitCases(arm, load, choice, open.drop_front(), known));
  }
  return branch.getResult(0);
}

void Splitter::split(LoadOp load) {
  Choice choice;
  // A choice that holds for a whole loop leaves its accesses contiguous.
  auto isMadeAnew = [&](Value condition) {
    return condition.getParentRegion()->getParentOfType<DoOp>() ==
           load->getParentOfType<DoOp>();
  };
  if (getAtomicKind(load) ||
      !llvm::all_of(load.getSubscripts(),
                    [&](Value value) { return trace(value, choice); }) ||
      llvm::none_of(choice.conditions, isMadeAnew))
    return;
  OpBuilder builder(load);
  Value chosen =
      emitCases(builder, load, choice, choice.conditions.getArrayRef(), {});
  data.insert(chosen);
  data.erase(load);
  load.replaceAllUsesWith(chosen);
  load.erase();
  for (Operation *op : llvm::reverse(choice.ops)) {
    if (op->use_empty()) {
      data.erase(op->getResult(0));
      op->erase();
    }
  }
}

void nu::splitChosenLoads(RegionOp region) {
  Splitter splitter(region);
  for (LoadOp load : collect<LoadOp>(region))
    splitter.split(load);
}
