//===- Inspection.cpp - Bounds of subscripts that depend on data ----------===//

#include "Inspection.h"

#include "Nu/Analysis/Invariance.h"
#include "Nu/Dialect/DeviceOps.h"
#include "Nu/Dialect/GuardOps.h"
#include "Nu/Dialect/Utils.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::nu;

/// Each costs the model two parameters.
constexpr size_t maxInspected = 8;

namespace {

/// Finds the integers that keep subscripts from having bounds.
class Unknowns {
public:
  Unknowns(RegionOp region, const Invariance &invariance, bool wantsAll);

  SetVector<Value> values;
  /// The bases that the region stores to.
  DenseSet<Value> written;

  /// Whether a guard that lacks their bounds still shows that the loops run as
  /// they were raised.
  bool isGuardedAhead() const {
    return !requiresUnderData && !(scatters && readsFixedCell);
  }

private:
  bool isAffine(Value value);
  void visit(Value value);

  const Invariance &invariance;
  DenseMap<Value, bool> affine;
  DenseSet<Value> visited;
  bool requiresUnderData = false;
  /// A store to a cell that depends on data may change a bound that was loaded
  /// ahead of the nest.
  bool scatters = false;
  bool readsFixedCell = false;
};

/// What it takes to compute some values each time that the region does.
struct Slice {
  Slice(const Invariance &invariance, ValueRange roots);

  bool canRunAhead(const DenseSet<Value> &written) const;

  const Invariance &invariance;
  SetVector<Operation *> ops;
  DenseSet<Value> values;
};

class PassEmitter {
public:
  PassEmitter(RegionOp region, const Invariance &invariance,
              ImplicitLocOpBuilder &builder);

  /// The least and the greatest value of `value`, or zeros if it has none.
  std::pair<Value, Value> emitBounds(Value value);

private:
  /// A running minimum and maximum.
  struct Extremes {
    Value least;
    Value greatest;
  };

  /// All the runs of a sparse row, and whether they may leave no gaps.
  struct Span {
    Value first;
    Value end;
    Value isDense;
  };

  Value getConstant(Type type, const APInt &value) {
    return arith::ConstantOp::create(builder,
                                     builder.getIntegerAttr(type, value));
  }
  Value addLocal(Value initial);
  Value read(Value local) {
    return LoadOp::create(builder, local, ValueRange());
  }
  template <typename Op>
  void fold(Value local, Value value) {
    Value folded = Op::create(builder, read(local), value);
    StoreOp::create(builder, folded, local, ValueRange());
  }
  Extremes startExtremes(Type type);
  void emitSlice(const Slice &slice, Block &block, Block *target,
                 function_ref<void()> emit);
  void emitScan(Value value, Block &from, Extremes extremes);
  Span emitSpan(DoOp row);
  void emitRowsAsOne(Value value, DoOp row, Extremes extremes);

  RegionOp region;
  const Invariance &invariance;
  ImplicitLocOpBuilder &builder;
  IRMapping copies;
  DenseMap<Operation *, Span> spans;
};

} // namespace

//===----------------------------------------------------------------------===//
// What to inspect
//===----------------------------------------------------------------------===//

Unknowns::Unknowns(RegionOp region, const Invariance &invariance, bool wantsAll)
    : invariance(invariance) {
  auto add = [&](Value view, ValueRange subscripts) {
    if (auto array = view.getDefiningOp<ViewOp>();
        array && (wantsAll || !array.getNoalias()))
      for (Value subscript : subscripts)
        visit(subscript);
  };
  region.walk([&](Operation *op) {
    // In this order, no query recurses far.
    for (Value result : op->getResults())
      isAffine(result);
    auto mayAlias = [](Value view) {
      auto array = view.getDefiningOp<ViewOp>();
      return array && !array.getNoalias();
    };
    auto isKnown = [&](Value value) { return isAffine(value); };
    if (isa<RequireOp>(op))
      for (Operation *parent = op->getParentOp(); parent != region;
           parent = parent->getParentOp())
        requiresUnderData |= isa<scf::WhileOp>(parent) ||
                             !llvm::all_of(parent->getOperands(), isKnown);
    if (auto load = dyn_cast<LoadOp>(op)) {
      add(load.getView(), load.getSubscripts());
      readsFixedCell |=
          mayAlias(load.getView()) && !isa<FloatType>(load.getType()) &&
          llvm::all_of(load.getSubscripts(), [&](Value subscript) {
            return invariance.contains(subscript);
          });
    }
    if (auto store = dyn_cast<StoreOp>(op)) {
      scatters |= mayAlias(store.getView()) &&
                  !llvm::all_of(store.getSubscripts(), isKnown);
      add(store.getView(), store.getSubscripts());
      written.insert(getStorage(store.getView()));
    }
  });
}

bool Unknowns::isAffine(Value value) {
  if (invariance.contains(value))
    return true;
  if (auto known = affine.find(value); known != affine.end())
    return known->second;
  Operation *op = value.getDefiningOp();
  auto isFixed = [&](unsigned operand) {
    return invariance.contains(op->getOperand(operand));
  };
  bool isPossible = false;
  if (!op)
    isPossible = isa<DoOp>(op = value.getParentBlock()->getParentOp());
  else if (isa<arith::MulIOp>(op))
    isPossible = isFixed(0) || isFixed(1);
  else if (isa<arith::DivSIOp, arith::DivUIOp>(op))
    isPossible = getConstantIntValue(op->getOperand(1)).has_value();
  else
    isPossible = isa<arith::ArithDialect>(op->getDialect()) &&
                 value.getType().isIntOrIndex();
  bool result =
      isPossible && llvm::all_of(op->getOperands(), [&](Value operand) {
        return operand.getType().isIntOrIndex() && isAffine(operand);
      });
  return affine[value] = result;
}

/// Whether the model gives `value` bounds, whatever it is computed from.
static bool hasBounds(Value value) {
  Operation *op = value.getDefiningOp();
  if (isa_and_nonnull<arith::ExtUIOp>(op))
    value = op->getOperand(0);
  return getBytes(value.getType()) <= 2 ||
         isa_and_nonnull<arith::RemSIOp, arith::RemUIOp>(op) ||
         (isa_and_nonnull<arith::AndIOp>(op) &&
          getConstantIntValue(op->getOperand(1)));
}

void Unknowns::visit(Value root) {
  for (SmallVector<Value> pending{root}; !pending.empty();) {
    Value value = pending.pop_back_val();
    if (!visited.insert(value).second || isAffine(value) || hasBounds(value))
      continue;
    // The model follows these, and so needs bounds only for their operands.
    Operation *op = value.getDefiningOp();
    bool isLinear =
        isa_and_nonnull<arith::AddIOp, arith::SubIOp>(op) ||
        (isa_and_nonnull<arith::MulIOp, arith::ShLIOp>(op) &&
         (invariance.contains(op->getOperand(1)) ||
          (isa<arith::MulIOp>(op) && invariance.contains(op->getOperand(0)))));
    if (isa_and_nonnull<arith::ExtSIOp, arith::IndexCastOp>(op) ||
        (isLinear &&
         cast<arith::ArithIntegerOverflowFlagsInterface>(op).hasNoSignedWrap()))
      llvm::append_range(pending, op->getOperands());
    else
      values.insert(value);
  }
}

Slice::Slice(const Invariance &invariance, ValueRange roots)
    : invariance(invariance) {
  SmallVector<Value> pending = roots;
  auto add = [&](Operation *op) {
    for (; !isa<RegionOp>(op) && ops.insert(op); op = op->getParentOp()) {
      llvm::append_range(pending, op->getOperands());
      // An `scf.if` passes its results on.
      for (Region &arm : op->getRegions())
        if (op->getNumResults() > 0)
          pending.append(arm.front().getTerminator()->operand_begin(),
                         arm.front().getTerminator()->operand_end());
    }
  };
  while (!pending.empty()) {
    Value value = pending.pop_back_val();
    if (invariance.contains(value) || !values.insert(value).second)
      continue;
    Operation *op = value.getDefiningOp();
    add(op ? op : value.getParentBlock()->getParentOp());
  }
}

bool Slice::canRunAhead(const DenseSet<Value> &written) const {
  // The guard has yet to find that the nest leaves the loaded values alone. If
  // it does not, they must do no harm.
  auto isHarmless = [&](LoadOp load) {
    if (load.getView().getDefiningOp<ViewOp>().getNoalias())
      return true;
    SetVector<Operation *> reached;
    reached.insert_range(load->getUsers());
    for (size_t next = 0; next < reached.size(); ++next) {
      if (!ops.contains(reached[next]) && !isa<scf::YieldOp>(reached[next]))
        continue;
      if (reached[next]->getNumRegions() > 0 || !isPure(reached[next]) ||
          isa<scf::YieldOp>(reached[next]))
        return false;
      reached.insert_range(reached[next]->getUsers());
    }
    return true;
  };
  return llvm::all_of(ops, [&](Operation *op) {
    if (auto load = dyn_cast<LoadOp>(op))
      return load.getView().getDefiningOp<ViewOp>() &&
             !written.contains(getStorage(load.getView())) && isHarmless(load);
    if (auto loop = dyn_cast<DoOp>(op))
      return loop.getDepth() == 1 && getConstantIntValue(loop.getSteps()[0]);
    return isa<scf::IfOp>(op) ||
           (op->getNumRegions() == 0 && isMemoryEffectFree(op));
  });
}

//===----------------------------------------------------------------------===//
// The pass
//===----------------------------------------------------------------------===//

PassEmitter::PassEmitter(RegionOp region, const Invariance &invariance,
                         ImplicitLocOpBuilder &builder)
    : region(region), invariance(invariance), builder(builder) {
  for (Operation *op : invariance.getOps())
    builder.clone(*op, copies);
}

Value PassEmitter::addLocal(Value initial) {
  Value local = LocalOp::create(builder, "bound", initial.getType());
  StoreOp::create(builder, initial, local, ValueRange());
  return local;
}

PassEmitter::Extremes PassEmitter::startExtremes(Type type) {
  unsigned width = 8 * getBytes(type);
  return {addLocal(getConstant(type, APInt::getSignedMaxValue(width))),
          addLocal(getConstant(type, APInt::getSignedMinValue(width)))};
}

/// Copies what `slice` has of `block`, and runs `emit` at the end of `target`.
void PassEmitter::emitSlice(const Slice &slice, Block &block, Block *target,
                            function_ref<void()> emit) {
  for (Operation &op : block) {
    if (!slice.ops.contains(&op))
      continue;
    Operation *copy = builder.cloneWithoutRegions(op, copies);
    OpBuilder::InsertionGuard guard(builder);
    // One iteration tells all, if the index plays no part.
    if (auto loop = dyn_cast<DoOp>(copy);
        loop && !slice.values.contains(cast<DoOp>(op).getIndex())) {
      builder.setInsertionPoint(loop);
      Value end = loop.getUpperBounds()[0];
      Value second = arith::AddIOp::create(builder, loop.getLowerBounds()[0],
                                           loop.getSteps()[0]);
      bool ascends = getConstantIntValue(op.getOperand(2)) > 0;
      Value isEmpty = arith::CmpIOp::create(builder,
                                            ascends ? arith::CmpIPredicate::sge
                                                    : arith::CmpIPredicate::sle,
                                            loop.getLowerBounds()[0], end);
      loop.getUpperBoundsMutable().assign(
          arith::SelectOp::create(builder, isEmpty, end, second));
    }
    for (auto [from, to] : llvm::zip(op.getRegions(), copy->getRegions())) {
      for (Block &inner : from) {
        builder.createBlock(&to);
        for (BlockArgument argument : inner.getArguments())
          copies.map(argument, to.back().addArgument(argument.getType(),
                                                     argument.getLoc()));
        emitSlice(slice, inner, target, emit);
        if (isa<scf::IfOp>(op))
          builder.clone(*inner.getTerminator(), copies);
      }
    }
  }
  if (&block == target)
    emit();
}

/// Folds each value that `value` takes within `from` into `extremes`.
void PassEmitter::emitScan(Value value, Block &from, Extremes extremes) {
  emitSlice(Slice(invariance, value), from, value.getParentBlock(), [&] {
    // The nest may compute a value that is poison, and never use it.
    Value taken = copies.lookup(value);
    if (!value.getDefiningOp<LoadOp>())
      taken = LLVM::FreezeOp::create(builder, taken);
    fold<arith::MinSIOp>(extremes.least, taken);
    fold<arith::MaxSIOp>(extremes.greatest, taken);
  });
}

/// The loop from a loaded bound upwards, if `value` is its `k` or `column[k]`.
static DoOp findSparseRow(Value value, const Invariance &invariance) {
  auto row = dyn_cast<DoOp>(value.getParentBlock()->getParentOp());
  if (!row || !isOneInteger(row.getSteps()[0]) ||
      !row.getIndex().getType().isInteger() ||
      invariance.contains(row.getLowerBounds()[0]))
    return nullptr;
  if (auto load = value.getDefiningOp<LoadOp>();
      load && load.getSubscripts().size() == 1) {
    value = load.getSubscripts()[0];
    if (auto extension = value.getDefiningOp<arith::ExtSIOp>())
      value = extension.getIn();
  }
  return value == row.getIndex() ? row : nullptr;
}

PassEmitter::Span PassEmitter::emitSpan(DoOp row) {
  if (auto known = spans.find(row); known != spans.end())
    return known->second;
  Type wide = builder.getI64Type();
  Extremes ends = startExtremes(row.getIndex().getType());
  Value covered = addLocal(getConstant(wide, APInt(64, 0)));
  auto getLength = [&](Value first, Value end) {
    return arith::SubIOp::create(
        builder, builder.createOrFold<arith::ExtSIOp>(wide, end),
        builder.createOrFold<arith::ExtSIOp>(wide, first));
  };
  Slice slice(invariance, row.getIndex());
  slice.ops.remove(row);
  emitSlice(slice, *region.getBody(), row->getBlock(), [&] {
    Value first = copies.lookupOrDefault(row.getLowerBounds()[0]);
    Value end = copies.lookupOrDefault(row.getUpperBounds()[0]);
    auto branch = scf::IfOp::create(
        builder,
        arith::CmpIOp::create(builder, arith::CmpIPredicate::slt, first, end),
        /*withElseRegion=*/false);
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToStart(branch.thenBlock());
    fold<arith::MinSIOp>(ends.least, first);
    fold<arith::MaxSIOp>(ends.greatest, end);
    fold<arith::AddIOp>(covered, getLength(first, end));
  });
  Value first = read(ends.least);
  Value end = read(ends.greatest);
  return spans[row] = {first, end,
                       arith::CmpIOp::create(builder, arith::CmpIPredicate::sle,
                                             getLength(first, end),
                                             read(covered))};
}

/// Sparse rows are too short to scan one by one, and mostly follow each other.
void PassEmitter::emitRowsAsOne(Value value, DoOp row, Extremes extremes) {
  Span span = emitSpan(row);
  auto branch =
      scf::IfOp::create(builder, span.isDense, /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(branch.elseBlock());
  emitScan(value, *region.getBody(), extremes);
  builder.setInsertionPointToStart(branch.thenBlock());
  auto all =
      DoOp::create(builder, span.first, span.end,
                   copies.lookupOrDefault(row.getSteps()[0]), row.getLabel());
  builder.setInsertionPointToStart(all.getBody());
  copies.map(row.getIndex(), all.getIndex());
  emitScan(value, *row.getBody(), extremes);
}

std::pair<Value, Value> PassEmitter::emitBounds(Value value) {
  Extremes extremes = startExtremes(value.getType());
  DoOp row = findSparseRow(value, invariance);
  if (!row) {
    emitScan(value, *region.getBody(), extremes);
  } else if (value != row.getIndex()) {
    emitRowsAsOne(value, row, extremes);
  } else {
    Span span = emitSpan(row);
    fold<arith::MinSIOp>(extremes.least, span.first);
    Value one = getConstant(value.getType(),
                            APInt(value.getType().getIntOrFloatBitWidth(), 1));
    fold<arith::MaxSIOp>(
        extremes.greatest,
        arith::SubIOp::create(
            builder, arith::MaxSIOp::create(builder, span.end, one), one));
  }
  Value least = read(extremes.least);
  Value greatest = read(extremes.greatest);
  Value isEmpty = arith::CmpIOp::create(builder, arith::CmpIPredicate::sgt,
                                        least, greatest);
  Value zero =
      arith::ConstantOp::create(builder, builder.getZeroAttr(value.getType()));
  return {arith::SelectOp::create(builder, isEmpty, zero, least),
          arith::SelectOp::create(builder, isEmpty, zero, greatest)};
}

Inspection::Inspection(RegionOp region, bool isForKernels) {
  Invariance invariance(region);
  Unknowns unknowns(region, invariance, isForKernels);
  ArrayRef<Value> values = unknowns.values.getArrayRef();
  if (values.empty() || values.size() > maxInspected ||
      !unknowns.isGuardedAhead() || !llvm::all_of(values, [&](Value value) {
        return (value.getType().isInteger(32) ||
                value.getType().isInteger(64)) &&
               Slice(invariance, value).canRunAhead(unknowns.written);
      }))
    return;

  SmallVector<Type> types;
  for (Value value : values)
    types.append(2, value.getType());
  ImplicitLocOpBuilder builder(region.getLoc(), region);
  pass = scf::ExecuteRegionOp::create(builder, types);
  pass->setAttr(inspectionAttrName, builder.getUnitAttr());
  builder.createBlock(&pass->getRegion(0));
  if (isForKernels)
    announceReadsAnywhere(builder);
  PassEmitter emitter(region, invariance, builder);
  SmallVector<Value> results;
  for (Value value : values) {
    bounds.push_back({value, pass->getResult(results.size()),
                      pass->getResult(results.size() + 1)});
    auto [least, greatest] = emitter.emitBounds(value);
    results.append({least, greatest});
  }
  scf::YieldOp::create(builder, results);
}

Inspection::~Inspection() {
  if (pass)
    pass->erase();
}
