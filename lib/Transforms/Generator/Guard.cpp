//===- Guard.cpp - The run-time test in front of scheduled code -----------===//

#include "Offloading.h"

#include "Nu/Analysis/InPlace.h"
#include "Nu/Dialect/GuardOps.h"
#include "Nu/Dialect/RowTables.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::nu;

namespace {

/// Both ends are included.
struct Interval {
  Value low;
  Value high;
};

class GuardEmitter {
public:
  GuardEmitter(Emission &emission, CheckedArithmetic &checked)
      : emission(emission), builder(emission.builder),
        indices(emission.indices), checked(checked) {}

  void emit();

private:
  template <typename Op>
  Value fold(Value a, Value b) {
    return builder.createOrFold<Op>(a, b);
  }
  void require(arith::CmpIPredicate predicate, Value a, Value b) {
    checked.require(builder.createOrFold<arith::CmpIOp>(predicate, a, b));
  }
  Interval getInterval(const Term &term);
  Interval getSum(ArrayRef<Term> terms, int64_t offset);
  void requireShape(const Array &array);
  Interval getOffsets(Value base);
  Value getAddress(Value base);
  Interval getAddresses(Value base);
  bool allowsInPlace(Value a, Value b);
  void requireDisjoint();
  void requireApartFromCalls();
  Value getWork();
  SmallVector<Value> describeRows(Value base);
  void requireRowsApart();

  Emission &emission;
  ImplicitLocOpBuilder &builder;
  IndexEmitter &indices;
  CheckedArithmetic &checked;
  InPlace inPlace{emission.plan.schedule};
};

} // namespace

Interval GuardEmitter::getInterval(const Term &term) {
  Value scale = checked.evaluate(term.scale);
  // The cheap bounds of a loop in steps of 8 reach into the array next door.
  bool hasSteps = term.isBounded() && !isEmpty(term.values) &&
                  !shadowOf(term.values, 1).is_subset(term.values).is_true();
  Value a =
      checked.multiply(scale, hasSteps ? indices.emit(term.values.dim_min(0))
                                       : indices.emitLowest(term.values, 0));
  Value b =
      checked.multiply(scale, hasSteps ? indices.emit(term.values.dim_max(0))
                                       : indices.emitHighest(term.values, 0));
  if (term.scale.getConstant() > 0)
    return {a, b};
  return {fold<arith::MinSIOp>(a, b), fold<arith::MaxSIOp>(a, b)};
}

Interval GuardEmitter::getSum(ArrayRef<Term> terms, int64_t offset) {
  Interval sum{indices.getConstant(offset), indices.getConstant(offset)};
  for (const Term &term : terms) {
    Interval part = getInterval(term);
    sum = {fold<arith::AddIOp>(part.low, sum.low),
           fold<arith::AddIOp>(part.high, sum.high)};
  }
  return sum;
}

/// Distinct subscripts are distinct cells if each stride is longer than the
/// dimensions after it can reach.
void GuardEmitter::requireShape(const Array &array) {
  Value zero = indices.getConstant(0);
  Value reach = zero;
  for (size_t d = array.dimensions.size() - 1; d > 0; --d) {
    Interval bytes = getInterval(array.dimensions[d]);
    Value span = fold<arith::SubIOp>(bytes.high, bytes.low);
    reach = fold<arith::AddIOp>(fold<arith::MaxSIOp>(span, zero), reach);
    require(arith::CmpIPredicate::sgt,
            checked.evaluate(array.dimensions[d - 1].scale), reach);
  }
}

/// The bytes that are reached from `base`, or from each pointer of its table.
Interval GuardEmitter::getOffsets(Value base) {
  Interval all;
  for (const Array &array : emission.model.arrays) {
    if (array.base != base)
      continue;
    Interval bytes = getSum(
        ArrayRef(array.dimensions).drop_front(getRowTableStride(base) != 0),
        array.offset);
    bytes.high = fold<arith::AddIOp>(
        bytes.high, indices.getConstant(getBytes(array.elementType) - 1));
    all = !all.low ? bytes
                   : Interval{fold<arith::MinSIOp>(all.low, bytes.low),
                              fold<arith::MaxSIOp>(all.high, bytes.high)};
  }
  return all;
}

Value GuardEmitter::getAddress(Value base) {
  return LLVM::FreezeOp::create(
      builder,
      LLVM::PtrToIntOp::create(builder, builder.getI64Type(),
                               emission.invariants.lookupOrDefault(base)));
}

Interval GuardEmitter::getAddresses(Value base) {
  Interval all = getOffsets(base);
  Value address = getAddress(base);
  auto toAddress = [&](Value bytes) {
    return fold<arith::AddIOp>(
        address,
        builder.createOrFold<arith::IndexCastOp>(address.getType(), bytes));
  };
  return {toAddress(all.low), toAddress(all.high)};
}

/// Whether the two bases may be equal. If so, LLVM must not take them for
/// distinct.
bool GuardEmitter::allowsInPlace(Value a, Value b) {
  if (!inPlace.allows(a, b))
    return false;
  for (auto [array, view] : emission.views)
    if (array->base == a || array->base == b)
      view.getDefiningOp()->setAttr(sharedAttrName, builder.getUnitAttr());
  return true;
}

static StringRef getName(const Model &model, Value base) {
  return llvm::find_if(model.arrays,
                       [&](const Array &array) { return array.base == base; })
      ->name;
}

/// Tests each base against a vector of all the others, so that the code grows
/// with the number of arrays and not with its square.
void GuardEmitter::requireDisjoint() {
  SetVector<Value> bases;
  llvm::MapVector<Value, DenseSet<Value>> partners;
  for (auto [a, b] : emission.model.guard.disjoint) {
    if (getRowTableStride(a) || getRowTableStride(b))
      continue;
    bases.insert(a);
    bases.insert(b);
    partners[a].insert(b);
  }
  if (bases.empty())
    return;
  SmallVector<Value> starts, lows, highs;
  SmallVector<StringRef> names;
  for (Value base : bases) {
    Interval interval = getAddresses(base);
    starts.push_back(getAddress(base));
    lows.push_back(interval.low);
    highs.push_back(interval.high);
    names.push_back(getName(emission.model, base));
  }

  auto count = static_cast<int64_t>(llvm::PowerOf2Ceil(bases.size()));
  llvm::SaveAndRestore lanes(indices.width, count);
  auto toVector = [&](SmallVector<Value> values) -> Value {
    values.resize(count, values.front());
    return vector::FromElementsOp::create(
        builder, VectorType::get(count, builder.getI64Type()), values);
  };
  Value allStarts = toVector(starts), allLows = toVector(lows),
        allHighs = toVector(highs);
  auto compare = [&](arith::CmpIPredicate predicate, Value all, Value one) {
    return arith::CmpIOp::create(builder, predicate, all,
                                 indices.broadcast(one));
  };
  // A lane holds the number of a pair that overlaps, or else -1.
  Value none =
      arith::ConstantOp::create(builder, builder.getI32IntegerAttr(-1));
  Value pairs = indices.broadcast(none);
  for (auto [a, base] : llvm::enumerate(bases)) {
    if (!partners.contains(base))
      continue;
    SmallVector<int32_t> numbers(count, -1);
    SmallVector<bool> mustDiffer(count, true);
    for (auto [b, other] : llvm::enumerate(bases)) {
      if (!partners[base].contains(other))
        continue;
      numbers[b] = static_cast<int32_t>(a * bases.size() + b);
      mustDiffer[b] = !allowsInPlace(base, other);
    }
    Value meets =
        indices.emitAnd(compare(arith::CmpIPredicate::sle, allLows, highs[a]),
                        compare(arith::CmpIPredicate::sge, allHighs, lows[a]));
    if (llvm::is_contained(mustDiffer, false))
      meets = indices.emitAnd(
          meets, indices.emitOr(
                     compare(arith::CmpIPredicate::ne, allStarts, starts[a]),
                     arith::ConstantOp::create(
                         builder, builder.getBoolVectorAttr(mustDiffer))));
    pairs = fold<arith::MaxSIOp>(
        pairs,
        arith::SelectOp::create(builder, meets,
                                arith::ConstantOp::create(
                                    builder, builder.getI32VectorAttr(numbers)),
                                indices.broadcast(none)));
  }
  Value pair =
      vector::ReductionOp::create(builder, vector::CombiningKind::MAXSI, pairs);
  require(arith::CmpIPredicate::eq, pair, none);
  checked.explainOverlap(names, pair);
}

/// Requires that the calls which were moved across the region leave its arrays
/// alone.
void GuardEmitter::requireApartFromCalls() {
  RegionOp region = emission.model.region;
  auto argument = region->getAttrOfType<IntegerAttr>(movedCallsAttrName);
  if (!argument)
    return;
  llvm::MapVector<Value, bool> bases;
  for (const Array &array : emission.model.arrays) {
    if (array.isScratch())
      continue;
    bases[array.base] |= array.isWritten;
    if (getRowTableStride(array.base) ||
        !llvm::all_of(array.dimensions, std::mem_fn(&Term::isBounded)))
      return checked.require(indices.getBool(false));
  }
  for (auto [base, isWritten] : bases) {
    Interval addresses = getAddresses(base);
    checked.require(
        AvoidsOp::create(builder, builder.getI1Type(),
                         region->getBlock()->getArgument(argument.getInt()),
                         addresses.low, addresses.high, isWritten));
    checked.explain("a call between its nests may touch '" +
                    getName(emission.model, base) + "'");
  }
}

/// How many statements the nest runs. Directives hold at any size.
Value GuardEmitter::getWork() {
  Value work =
      indices.getConstant(emission.model.directives.empty() ? 0 : maxParameter);
  for (const Statement *statement : emission.model.source)
    work = fold<arith::AddIOp>(
        indices.emitVolume(statement->domain, statement->loops.size()), work);
  return work;
}

/// The fields of the runtime's `Rows`.
SmallVector<Value> GuardEmitter::describeRows(Value base) {
  int64_t stride = getRowTableStride(base);
  bool isWritten = false;
  isl::set rows;
  for (const Array &array : emission.model.arrays) {
    if (array.base != base)
      continue;
    isWritten |= array.isWritten;
    const isl::set &values = array.dimensions.front().values;
    rows = rows.is_null() ? values : rows.unite(values);
  }
  Value zero = indices.getConstant(0);
  Interval bytes = getOffsets(base);
  return {getAddress(base),
          indices.getConstant(stride),
          stride ? indices.emitLowest(rows, 0) : zero,
          stride ? indices.emitHighest(rows, 0) : zero,
          bytes.low,
          bytes.high,
          indices.getConstant(isWritten)};
}

/// Has the runtime compare the rows of each table with each other, and with the
/// arrays that may reach them.
void GuardEmitter::requireRowsApart() {
  SetVector<Value> bases;
  for (const Array &array : emission.model.arrays)
    if (array.base && getRowTableStride(array.base))
      bases.insert(array.base);
  if (bases.empty())
    return;
  // Any store might change a table.
  for (const Array &array : emission.model.arrays)
    if (array.base && array.isWritten &&
        llvm::all_of(array.dimensions, std::mem_fn(&Term::isBounded)))
      bases.insert(array.base);
  for (auto [a, b] : emission.model.guard.disjoint)
    if (getRowTableStride(a) || getRowTableStride(b))
      bases.insert_range(ArrayRef{a, b});
  SmallVector<Value> fields;
  for (Value base : bases)
    fields.append(describeRows(base));

  Type i64 = builder.getI64Type();
  auto pointer = builder.getType<LLVM::LLVMPointerType>();
  auto toI64 = [&](Value value) {
    return value.getType() == i64
               ? value
               : builder.createOrFold<arith::IndexCastOp>(i64, value);
  };
  auto count = [&](size_t size) {
    return toI64(indices.getConstant(static_cast<int64_t>(size)));
  };
  checked.require(emission.emitIfOrZero(checked.isValid(), [&]() -> Value {
    Value list =
        LLVM::AllocaOp::create(builder, pointer, i64, count(fields.size()));
    for (auto [position, field] : llvm::enumerate(fields))
      LLVM::StoreOp::create(builder, toI64(field),
                            LLVM::GEPOp::create(builder, pointer, i64, list,
                                                ValueRange(count(position))));
    auto call = LLVM::CallOp::create(
        builder, TypeRange(i64), rowCheckName,
        ValueRange{list, count(bases.size()), toI64(getWork())});
    return arith::CmpIOp::create(builder, arith::CmpIPredicate::ne,
                                 call.getResult(), count(0));
  }));
}

/// The constraints of a set of parameters, such as `n > 0 and m >= n`.
static std::string describe(const isl::set &values) {
  std::string text = toString(values);
  return StringRef(text).split(':').second.rtrim("} ").ltrim().str();
}

void GuardEmitter::emit() {
  const Guard &guard = emission.model.guard;
  checked.explain("a size or a stride is huge");
  checked.require(indices.emitTest(guard.assumed));
  checked.explain("it needs " + describe(guard.assumed));
  for (const isl::set &values : guard.forbidden)
    require(arith::CmpIPredicate::eq, indices.emitTest(values),
            indices.getBool(false));
  for (const RangeCheck &check : guard.ranges) {
    Interval sum = getSum(check.terms, 0);
    require(arith::CmpIPredicate::sge, sum.low, indices.getConstant(check.min));
    require(arith::CmpIPredicate::sle, sum.high,
            indices.getConstant(check.max));
  }
  checked.explain("an index would wrap or leave its array, an assumption is "
                  "false, or a test would end the loops");
  for (const Array &array : emission.model.arrays) {
    if (array.isScratch() ||
        (!array.isWritten && !needsShapeToCopy(emission.plan, array)))
      continue;
    requireShape(array);
    checked.explain("the rows of '" + array.name + "' run into each other");
  }
  requireDisjoint();
  requireRowsApart();
  checked.explain("rows behind pointers overlap, or are too short to repay "
                  "their check");
  requireApartFromCalls();
}

void nu::emitGuard(Emission &emission, CheckedArithmetic &checked) {
  GuardEmitter(emission, checked).emit();
}
