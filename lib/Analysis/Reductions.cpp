//===- Reductions.cpp - Updates that may change places --------------------===//

#include "Nu/Analysis/Reductions.h"

#include "Nu/Dialect/Utils.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::nu;

using Kind = arith::AtomicRMWKind;
using MaybeKind = std::optional<Kind>;

bool nu::allowsReassociation(Operation *op) {
  auto math = dyn_cast<arith::ArithFastMathInterface>(op);
  arith::FastMathFlagsAttr flags = math ? math.getFastMathFlagsAttr() : nullptr;
  return flags &&
         bitEnumContainsAll(flags.getValue(), arith::FastMathFlags::reassoc);
}

/// The kind of `op`, if it folds its other operands into the one at `position`.
static MaybeKind getKind(Operation *op, unsigned position) {
  auto at = [&](unsigned wanted, Kind kind) {
    return position == wanted ? MaybeKind(kind) : std::nullopt;
  };
  return llvm::TypeSwitch<Operation *, MaybeKind>(op)
      .Case([](arith::AddFOp) { return Kind::addf; })
      .Case([](arith::AddIOp) { return Kind::addi; })
      .Case([&](arith::SubFOp) { return at(0, Kind::addf); })
      .Case([&](arith::SubIOp) { return at(0, Kind::addi); })
      .Case([&](math::FmaOp) { return at(2, Kind::addf); })
      .Case([](arith::MulFOp) { return Kind::mulf; })
      .Case([](arith::MulIOp) { return Kind::muli; })
      .Case([](arith::AndIOp) { return Kind::andi; })
      .Case([](arith::OrIOp) { return Kind::ori; })
      .Case([](arith::XOrIOp) { return Kind::xori; })
      .Case([](arith::MinSIOp) { return Kind::mins; })
      .Case([](arith::MaxSIOp) { return Kind::maxs; })
      .Case([](arith::MinUIOp) { return Kind::minu; })
      .Case([](arith::MaxUIOp) { return Kind::maxu; })
      .Case([](arith::MinNumFOp) { return Kind::minnumf; })
      .Case([](arith::MaxNumFOp) { return Kind::maxnumf; })
      .Case([](arith::MinimumFOp) { return Kind::minimumf; })
      .Case([](arith::MaximumFOp) { return Kind::maximumf; })
      .Default([](Operation *) { return std::nullopt; });
}

/// Whether two values are one, or loads of a scalar with no store between them.
static bool areSame(Value a, Value b) {
  auto first = a.getDefiningOp<LoadOp>();
  auto second = b.getDefiningOp<LoadOp>();
  if (a == b || !first || !second || first.getView() != second.getView() ||
      !first.getSubscripts().empty() || first->getBlock() != second->getBlock())
    return a == b;
  if (second->isBeforeInBlock(first))
    std::swap(first, second);
  return std::none_of(first->getIterator(), second->getIterator(),
                      [](Operation &op) { return contains<StoreOp>(&op); });
}

/// The kind of `a < b ? a : b` and its relatives.
static MaybeKind getExtremum(arith::SelectOp select) {
  Operation *test = select.getCondition().getDefiningOp();
  if (!isa_and_nonnull<arith::CmpFOp, arith::CmpIOp>(test))
    return std::nullopt;
  ValueRange arms = select->getOperands().drop_front();
  bool picksLeft = llvm::equal(test->getOperands(), arms, areSame);
  if (!picksLeft &&
      !llvm::equal(test->getOperands(), llvm::reverse(arms), areSame))
    return std::nullopt;

  auto pick = [&](bool isLess, Kind min, Kind max) {
    return isLess == picksLeft ? min : max;
  };
  if (auto compare = dyn_cast<arith::CmpFOp>(test)) {
    using enum arith::CmpFPredicate;
    arith::CmpFPredicate order = compare.getPredicate();
    if (!llvm::is_contained({OLT, OLE, OGT, OGE}, order))
      return std::nullopt;
    return pick(order == OLT || order == OLE, Kind::minnumf, Kind::maxnumf);
  }
  using enum arith::CmpIPredicate;
  arith::CmpIPredicate order = cast<arith::CmpIOp>(test).getPredicate();
  if (llvm::is_contained({slt, sle, sgt, sge}, order))
    return pick(order == slt || order == sle, Kind::mins, Kind::maxs);
  if (llvm::is_contained({ult, ule, ugt, uge}, order))
    return pick(order == ult || order == ule, Kind::minu, Kind::maxu);
  return std::nullopt;
}

namespace {

/// Follows a cell's old value forwards. Each operation that it reaches must
/// pass on exactly one copy of it.
class Chain {
public:
  bool visit(Operation *op);

  DenseSet<Value> carriers;
  MaybeKind kind;
  SmallVector<Operation *> ops;

private:
  bool carries(Value value) const { return carriers.contains(value); }
  bool fold(Operation *op, MaybeKind found) {
    if (!found || kind.value_or(*found) != found)
      return false;
    kind = found;
    carriers.insert(op->getResult(0));
    ops.push_back(op);
    return true;
  }
};

} // namespace

bool Chain::visit(Operation *op) {
  if (auto branch = dyn_cast<scf::IfOp>(op)) {
    for (OpResult result : branch.getResults()) {
      bool first =
          carries(branch.thenYield().getOperand(result.getResultNumber()));
      if (first !=
          carries(branch.elseYield().getOperand(result.getResultNumber())))
        return false;
      if (first)
        carriers.insert(result);
    }
    return !carries(branch.getCondition());
  }
  auto isCarrier = [&](Value operand) { return carries(operand); };
  int64_t count = llvm::count_if(op->getOperands(), isCarrier);
  if (count == 0)
    return true;
  if (isa<scf::YieldOp>(op))
    return isa<scf::IfOp>(op->getParentOp());
  // A comparison is judged with the choice that it makes.
  if (isa<arith::CmpFOp, arith::CmpIOp>(op))
    return count == 1 && llvm::all_of(op->getUsers(), [](Operation *user) {
             auto select = dyn_cast<arith::SelectOp>(user);
             return select && getExtremum(select);
           });
  if (auto select = dyn_cast<arith::SelectOp>(op)) {
    if (count == 1)
      return fold(op, getExtremum(select));
    carriers.insert(select);
    return !carries(select.getCondition());
  }
  auto operands = op->getOperands();
  return count == 1 && fold(op, getKind(op, llvm::find_if(operands, isCarrier) -
                                                operands.begin()));
}

std::optional<Update> nu::findUpdate(const Statement &statement,
                                     const Array *array) {
  Chain chain;
  DenseSet<Operation *> writes;
  const auto *write =
      llvm::find_if(statement.accesses, [&](const Access &access) {
        return access.array == array && access.isWrite;
      });
  SmallVector<const Access *> accesses;
  for (const Access &access : statement.accesses) {
    if (access.array != array)
      continue;
    if (write == statement.accesses.end() || !write->subscripts ||
        !access.subscripts)
      return std::nullopt;
    if (!access.isWrite && !access.cells.is_null() &&
        access.cells.is_disjoint(write->cells).is_true())
      continue;
    // Partial results reach the cell even if no iteration has touched it.
    if ((access.isConditional && !array->isScratch()) ||
        access.value.getType() != write->value.getType() ||
        !llvm::equal(*access.subscripts, *write->subscripts,
                     [](const isl::pw_aff &a, const isl::pw_aff &b) {
                       return a.is_equal(b).is_true();
                     }))
      return std::nullopt;
    accesses.push_back(&access);
    if (access.isWrite)
      writes.insert(access.op);
    else
      chain.carriers.insert(access.value);
  }

  DenseSet<Operation *> live = statement.findLiveOps();
  bool isChain = !writes.empty();
  for (Operation *outer : statement.ops)
    outer->walk([&](Operation *op) {
      isChain &= !live.contains(op) || writes.contains(op) || chain.visit(op);
    });
  for (const Access &access : statement.accesses)
    isChain &= !access.isWrite ||
               chain.carriers.contains(access.value) == (access.array == array);
  if (!isChain || !chain.kind)
    return std::nullopt;
  return Update{*chain.kind, chain.ops, accesses};
}

SmallVector<Pairs> nu::getPairsOfUpdate(const Schedule &schedule,
                                        const Node &node, const Leaf &leaf,
                                        bool areReorderable) {
  SmallVector<Pairs> all;
  auto add = [&](const Leaf &source, const Leaf &sink) {
    for (const Conflict &conflict :
         schedule.getDependence(source, sink).conflicts) {
      const Access *own = &source == &leaf ? conflict.source : conflict.sink;
      if (!own->reduction || conflict.isReorderable() != areReorderable)
        continue;
      Pairs pairs = Pairs(source, sink, conflict.pairs).within(node.getLevel());
      if (!pairs.isEmpty())
        all.push_back(pairs);
    }
  };
  for (const Leaf &other : schedule.getLeaves(node)) {
    add(leaf, other);
    if (&other != &leaf)
      add(other, leaf);
  }
  return all;
}

bool nu::carriesReduction(const Schedule &schedule, const Leaf &leaf,
                          unsigned level) {
  Node node = schedule.getNode(leaf.levels[level].loop);
  return llvm::any_of(getPairsOfUpdate(schedule, node, leaf, true),
                      [&](const Pairs &pairs) {
                        isl::aff distance = pairs.getDistance(level);
                        return !pairs.wherePositive(distance).isEmpty() ||
                               !pairs.whereNegative(distance).isEmpty();
                      });
}
