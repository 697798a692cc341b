//===- Leaves.cpp - A statement, in all its copies and lanes --------------===//

#include "Emission.h"
#include "Narrowing.h"
#include "RecordStores.h"
#include "RowBlocks.h"

#include "Nu/Analysis/Cost.h"
#include "Nu/Analysis/Strides.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::nu;

/// An arm that costs more than this is skipped when no lane takes it.
constexpr double mispredictionCycles = 15;

namespace {

/// What the copies of a statement have loaded, by array and subscripts.
using SharedLoads =
    DenseMap<std::pair<const Array *, SmallVector<AffineExpr>>, Value>;

/// Emits a statement once, at the current point. In vector code, values that
/// are the same in all lanes stay scalars, and conditions become masks.
class StatementEmitter {
public:
  StatementEmitter(Emission &emission, const Statement &statement,
                   const DenseSet<Operation *> &live, Value mask,
                   SharedLoads *shared)
      : emission(emission), builder(emission.builder),
        indices(emission.indices), statement(statement), live(live), mask(mask),
        shared(shared) {}

  void emit();

private:
  Value lookup(Value value) const {
    Value mapped = values.lookupOrNull(value);
    return mapped ? mapped : emission.invariants.lookupOrDefault(value);
  }
  SmallVector<Value> lookup(ValueRange range) const {
    return llvm::map_to_vector(range,
                               [&](Value value) { return lookup(value); });
  }
  Value emitIndex(const isl::pw_aff &function, Type type);
  void emitOp(Operation *op);
  Value *findShared(const Access &access);
  void emitAccess(const Access &access);
  Operation *emitCopy(Operation *op);
  void emitScalarOp(Operation *op);
  SmallVector<Value> getIndirectSubscripts(Operation *op,
                                           ValueRange subscripts);
  void emitVectorOp(Operation *op);
  SmallVector<Value> emitArm(Block &arm, Value taken);
  void emitVectorCondition(scf::IfOp branch);
  void emitVectorWhile(scf::WhileOp loop);
  SmallVector<Value> emitInLanes(Block &block);
  Value emitAnyLane() {
    return vector::ReductionOp::create(builder, vector::CombiningKind::OR,
                                       mask);
  }
  Value ifAnyLane(function_ref<Value()> emit);

  Emission &emission;
  ImplicitLocOpBuilder &builder;
  IndexEmitter &indices;
  const Statement &statement;
  const DenseSet<Operation *> &live;
  IRMapping values;
  Ranges ranges;
  Value mask;
  /// Null if the copies do not all run.
  SharedLoads *shared;
  /// Whether a condition has been met that may be false in every lane.
  bool isUnderCondition = false;
};

} // namespace

Value StatementEmitter::emitIndex(const isl::pw_aff &function, Type type) {
  std::optional<int64_t> slope =
      indices.width ? slopeOf(function, indices.dims.size() - 1) : 0;
  Value index;
  {
    // Lanes of the source's width are cheaper than lanes of `index`.
    llvm::SaveAndRestore lanes(indices.width, slope ? 0 : indices.width);
    index = indices.emit(function);
  }
  if (!type.isIndex())
    index = builder.createOrFold<arith::IndexCastOp>(
        isVector(index) ? VectorType::get(indices.width, type) : type, index);
  if (slope.value_or(0) == 0)
    return index;
  return arith::AddIOp::create(builder, indices.broadcast(index),
                               indices.getRamp(type, slope.value_or(0)));
}

/// Guards a scalar operation that is only safe if some lane needs it.
Value StatementEmitter::ifAnyLane(function_ref<Value()> emit) {
  if (!isUnderCondition)
    return emit();
  return emission.emitIfOrZero(emitAnyLane(), emit);
}

/// Where the copies keep the value of `access`, if none of them can change it.
Value *StatementEmitter::findShared(const Access &access) {
  if (!shared || access.isConditional || !access.subscripts ||
      access.value.getType() != access.array->elementType ||
      llvm::any_of(statement.accesses, [&](const Access &other) {
        return other.isWrite && other.array == access.array;
      }))
    return nullptr;
  SmallVector<AffineExpr> key;
  for (const isl::pw_aff &subscript : *access.subscripts) {
    SmallVector<Piece> pieces = piecesOf(subscript);
    if (pieces.size() != 1)
      return nullptr;
    key.push_back(indices.getKey(pieces[0].value));
    // Two loads may start at one cell and go different ways.
    if (indices.width) {
      std::optional<int64_t> slope =
          slopeOf(subscript, indices.dims.size() - 1);
      if (!slope)
        return nullptr;
      key.push_back(builder.getAffineConstantExpr(*slope));
    }
  }
  return &(*shared)[{access.array, key}];
}

void StatementEmitter::emitAccess(const Access &access) {
  auto load = [&] { return emitLoad(emission, statement, access, mask); };
  if (RowBlocks *rows = emission.rowBlocks; rows && rows->serves(access))
    return access.isWrite ? rows->store(access, lookup(access.value), mask)
                          : values.map(access.value, rows->load(access, mask));
  if (RecordStores *records = emission.recordStores;
      records && records->serves(access))
    return records->store(access, lookup(access.value));
  if (access.isWrite)
    return emitStore(emission, access, lookup(access.value), mask);
  if (Value *loaded = findShared(access))
    return values.map(access.value, *loaded ? *loaded : *loaded = load());
  bool isUniform = indices.width && !movesWith(access, indices.dims.size() - 1);
  values.map(access.value, isUniform && !access.array->isScratch()
                               ? ifAnyLane(load)
                               : load());
}

Operation *StatementEmitter::emitCopy(Operation *op) {
  Operation *copy = builder.insert(op->cloneWithoutRegions());
  copy->setOperands(lookup(op->getOperands()));
  values.map(op->getResults(), copy->getResults());
  return copy;
}

void StatementEmitter::emitScalarOp(Operation *op) {
  if (op->getNumRegions() == 0 && op->getNumResults() == 1 &&
      !isSpeculatable(op))
    return values.map(op->getResult(0),
                      ifAnyLane([&] { return emitCopy(op)->getResult(0); }));
  Operation *copy = emitCopy(op);
  OpBuilder::InsertionGuard guard(builder);
  for (auto [from, to] : llvm::zip(op->getRegions(), copy->getRegions())) {
    for (Block &block : from) {
      builder.createBlock(&to);
      for (BlockArgument argument : block.getArguments())
        values.map(argument, to.back().addArgument(argument.getType(),
                                                   argument.getLoc()));
      for (Operation &nested : block)
        emitOp(&nested);
    }
  }
}

/// The subscripts of a load or store that is not affine: those of its first
/// lane if the lanes are adjacent, as in `table[row[i]][j]`, and otherwise of
/// all.
SmallVector<Value>
StatementEmitter::getIndirectSubscripts(Operation *op, ValueRange subscripts) {
  bool isAdjacent =
      getIndirectStride(statement, op, indices.dims.size() - 1) == 1;
  return llvm::map_to_vector(lookup(subscripts), [&](Value subscript) -> Value {
    if (!isAdjacent)
      return indices.broadcast(subscript);
    return isVector(subscript)
               ? vector::ExtractOp::create(builder, subscript, 0)
               : subscript;
  });
}

void StatementEmitter::emitVectorOp(Operation *op) {
  auto widen = [&](ValueRange range) {
    return llvm::map_to_vector(
        range, [&](Value value) { return indices.broadcast(lookup(value)); });
  };
  if (auto store = dyn_cast<StoreOp>(op)) {
    Value value = widen(store.getValue())[0];
    StoreOp::create(builder, value, lookup(store.getView()),
                    getIndirectSubscripts(op, store.getSubscripts()), mask);
    return;
  }
  if (std::optional<Narrowing> narrowing = ranges.findNarrowing(op))
    return values.map(
        op->getResult(0),
        emitNarrowed(builder, op, widen(op->getOperands()), *narrowing));
  SmallVector<Type> types;
  for (Type type : op->getResultTypes())
    types.push_back(VectorType::get(indices.width, type));
  Operation *copy = nullptr;
  if (auto load = dyn_cast<LoadOp>(op)) {
    copy =
        LoadOp::create(builder, types[0], lookup(load.getView()),
                       getIndirectSubscripts(op, load.getSubscripts()), mask);
  } else if (auto call = dyn_cast<LibmOp>(op)) {
    copy = LibmOp::create(builder, types[0], call.getCallee(),
                          widen(call.getArguments()), mask);
  } else {
    SmallVector<Value> operands = widen(op->getOperands());
    // A lane that is off must not divide by zero.
    if (mask && !isSpeculatable(op) && operands.size() == 2) {
      Value one = arith::ConstantOp::create(
          builder, builder.getOneAttr(operands[1].getType()));
      operands[1] = arith::SelectOp::create(builder, mask, operands[1], one);
    }
    // The library is slow on what lies outside a function's domain.
    if (mask && isVectorMath(op))
      for (Value &operand : operands)
        operand = arith::SelectOp::create(
            builder, mask, operand,
            arith::ConstantOp::create(builder,
                                      builder.getOneAttr(operand.getType())));
    if (dividesInReals(op))
      return values.map(
          op->getResult(0),
          emitDivisionInReals(builder, op, operands[0], operands[1]));
    copy = builder.insert(op->cloneWithoutRegions());
    copy->setOperands(operands);
    for (auto [result, type] : llvm::zip_equal(copy->getResults(), types))
      result.setType(type);
  }
  values.map(op->getResults(), copy->getResults());
}

/// Emits `block`, and gives what its terminator passes on, as vectors.
SmallVector<Value> StatementEmitter::emitInLanes(Block &block) {
  for (Operation &op : block.without_terminator())
    emitOp(&op);
  return llvm::map_to_vector(
      lookup(block.getTerminator()->getOperands()),
      [&](Value result) { return indices.broadcast(result); });
}

/// Emits one arm of a condition for the lanes of `taken`, and gives its
/// results.
SmallVector<Value> StatementEmitter::emitArm(Block &arm, Value taken) {
  // Not `and`: the condition may be poison in the lanes that are off.
  if (mask)
    taken = arith::SelectOp::create(builder, mask, taken,
                                    indices.broadcast(indices.getBool(false)));
  double cycles = 0;
  for (Operation &op : arm)
    cycles += getCycles(&op, indices.width);
  // The columns of a block live on after the arm.
  bool isSkipped = cycles > mispredictionCycles && !emission.rowBlocks;

  llvm::SaveAndRestore narrowed(mask, taken);
  llvm::SaveAndRestore conditional(isUnderCondition, !isSkipped);
  auto emitBody = [&] { return emitInLanes(arm); };
  if (!isSkipped)
    return emitBody();
  return emission.emitIfOrZeros(emitAnyLane(), emitBody);
}

void StatementEmitter::emitVectorCondition(scf::IfOp branch) {
  Value condition = indices.broadcast(lookup(branch.getCondition()));
  SmallVector<Value> first = emitArm(*branch.thenBlock(), condition);
  if (!branch.elseBlock())
    return;
  SmallVector<Value> second =
      emitArm(*branch.elseBlock(),
              arith::XOrIOp::create(builder, condition,
                                    indices.broadcast(indices.getBool(true))));
  for (auto [result, a, b] :
       llvm::zip_equal(branch.getResults(), first, second))
    values.map(result, arith::SelectOp::create(builder, condition, a, b));
}

/// Repeats while any lane does. The loop carries which lanes are still on, then
/// their arguments, then what each has last passed on.
void StatementEmitter::emitVectorWhile(scf::WhileOp loop) {
  llvm::SaveAndRestore narrowed(mask);
  llvm::SaveAndRestore conditional(isUnderCondition, true);
  SmallVector<Value> state{
      indices.broadcast(mask ? mask : indices.getBool(true))};
  for (Value initial : lookup(loop.getInits()))
    state.push_back(indices.broadcast(initial));
  size_t firstResult = state.size();
  for (Type type : loop.getResultTypes())
    state.push_back(arith::ConstantOp::create(
        builder, builder.getZeroAttr(VectorType::get(indices.width, type))));

  auto emitTest = [&](OpBuilder &, Location, ValueRange arguments) {
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToEnd(arguments[0].getParentBlock());
    mask = arguments[0];
    values.map(loop.getBeforeArguments(), arguments.slice(1, firstResult - 1));
    SmallVector<Value> passed = emitInLanes(*loop.getBeforeBody());
    SmallVector<Value> next(arguments);
    for (auto [kept, result] : llvm::zip_equal(
             llvm::drop_begin(next, firstResult), llvm::drop_begin(passed)))
      kept = arith::SelectOp::create(builder, mask, result, kept);
    next[0] = mask = arith::SelectOp::create(
        builder, mask, passed[0], indices.broadcast(indices.getBool(false)));
    scf::ConditionOp::create(builder, emitAnyLane(), next);
  };
  auto emitBody = [&](OpBuilder &, Location, ValueRange arguments) {
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToEnd(arguments[0].getParentBlock());
    mask = arguments[0];
    values.map(loop.getAfterArguments(), arguments.drop_front(firstResult));
    SmallVector<Value> next(arguments);
    llvm::copy(emitInLanes(*loop.getAfterBody()), next.begin() + 1);
    scf::YieldOp::create(builder, next);
  };
  auto repeated = scf::WhileOp::create(builder, ValueRange(state).getTypes(),
                                       state, emitTest, emitBody);
  values.map(loop.getResults(), repeated.getResults().drop_front(firstResult));
}

void StatementEmitter::emitOp(Operation *op) {
  if (!live.contains(op))
    return;
  builder.setLoc(op->getLoc());
  for (const Access &access : statement.accesses)
    if (access.op == op && access.subscripts)
      return emitAccess(access);
  if (indices.width == 0)
    return emitScalarOp(op);
  if (auto branch = dyn_cast<scf::IfOp>(op))
    return emitVectorCondition(branch);
  if (auto loop = dyn_cast<scf::WhileOp>(op))
    return emitVectorWhile(loop);
  if (isa<StoreOp>(op) || llvm::any_of(lookup(op->getOperands()), isVector))
    return emitVectorOp(op);
  emitScalarOp(op);
}

void StatementEmitter::emit() {
  builder.setLoc(statement.loc);
  for (auto [loop, index] : llvm::zip(statement.loops, statement.indices))
    if (loop->index &&
        (llvm::any_of(loop->index.getUsers(),
                      [&](Operation *user) { return live.contains(user); }) ||
         llvm::any_of(statement.accesses, [&](const Access &access) {
           return access.value == loop->index;
         })))
      values.map(loop->index, emitIndex(index, loop->index.getType()));
  for (const auto &[value, index] : statement.borrowedIndices)
    values.map(value, emitIndex(index, value.getType()));
  for (const Access &access : statement.accesses)
    if (!access.op && !access.isWrite)
      emitAccess(access);
  for (Operation *op : statement.ops)
    emitOp(op);
  for (const Access &access : statement.accesses)
    if (!access.op && access.isWrite)
      emitAccess(access);
}

namespace {

class LeafEmitter {
public:
  LeafEmitter(Emission &emission, const PlacedLeaf &leaf,
              const isl::set &context);

  void emitCopies();

private:
  void emitVectors();
  void emitStatement(Value mask) {
    bool isWhole = !leaf.lanes.empty() && isUniverse(isActive) && !mask;
    StatementEmitter(emission, statement, live, mask,
                     isWhole ? &loads : nullptr)
        .emit();
  }

  Emission &emission;
  IndexEmitter &indices;
  const PlacedLeaf &leaf;
  Statement statement;
  DenseSet<Operation *> live;
  /// Where a copy has work in some lane, and then in which.
  isl::set isActive;
  isl::set lanesOn;
  SharedLoads loads;
};

} // namespace

LeafEmitter::LeafEmitter(Emission &emission, const PlacedLeaf &leaf,
                         const isl::set &context)
    : emission(emission), indices(emission.indices), leaf(leaf),
      statement(leaf.statement), live(statement.findLiveOps()) {
  isl::set known = leaf.withAllLanes(context);
  isl::set domain = statement.domain.intersect(known);
  isActive = lanesOn = statement.domain.gist(known).coalesce();
  if (leaf.isVector() && !isUniverse(lanesOn)) {
    isActive = domain.eliminate(isl::dim::set, leaf.getNumDims() - 1, 1)
                   .coalesce()
                   .gist(known);
    lanesOn = lanesOn.gist(known.intersect(hullOf(isActive)));
  }

  for (Access &access : statement.accesses)
    if (access.subscripts)
      for (isl::pw_aff &subscript : *access.subscripts)
        if (SmallVector<Piece> pieces = piecesOf(subscript); pieces.size() > 1)
          for (const Piece &piece : pieces)
            if (domain.is_subset(piece.where).is_true())
              subscript = piece.value;
}

void LeafEmitter::emitVectors() {

  int64_t count = leaf.lanes.back().count;
  llvm::SaveAndRestore lanes(indices.width, leaf.getVectorWidth());
  for (int64_t first = 0; first < count; first += indices.width) {
    indices.dims.push_back(indices.getConstant(first));
    Value mask;
    if (!isUniverse(lanesOn))
      mask = indices.broadcast(indices.emitTest(lanesOn));
    emitStatement(mask);
    indices.dims.pop_back();
  }
}

void LeafEmitter::emitCopies() {
  size_t number = indices.dims.size() - leaf.getDepth();
  if (number < leaf.lanes.size() && !leaf.lanes[number].isVector) {
    for (int64_t copy = 0; copy < leaf.lanes[number].count; ++copy) {
      indices.dims.push_back(indices.getConstant(copy));
      emitCopies();
      indices.dims.pop_back();
    }
    return;
  }
  emission.emitIf(indices.emitTest(isActive), [&] {
    if (leaf.isVector())
      emitVectors();
    else
      emitStatement(nullptr);
  });
}

void nu::emitLeaf(Emission &emission, const PlacedLeaf &leaf,
                  const isl::set &context) {
  LeafEmitter(emission, leaf, context).emitCopies();
}
