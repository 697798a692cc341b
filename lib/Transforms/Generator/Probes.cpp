//===- Probes.cpp - Times a nest and hashes its results, for tuning -------===//

#include "Emission.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::nu;

static Value emitClock(ImplicitLocOpBuilder &builder) {
  return LLVM::CallIntrinsicOp::create(
             builder, builder.getI64Type(),
             builder.getStringAttr("llvm.readcyclecounter"), ValueRange())
      .getResult(0);
}

/// The bits of `value` in 64, with all NaNs alike.
static Value emitBits(ImplicitLocOpBuilder &builder, Value value) {
  if (auto real = dyn_cast<FloatType>(value.getType())) {
    Type integer = builder.getIntegerType(real.getWidth());
    value = arith::SelectOp::create(
        builder,
        arith::CmpFOp::create(builder, arith::CmpFPredicate::UNO, value, value),
        arith::ConstantIntOp::create(builder, integer, -1),
        arith::BitcastOp::create(builder, integer, value));
  }
  if (value.getType().getIntOrFloatBitWidth() > 64)
    return arith::TruncIOp::create(builder, builder.getI64Type(), value);
  return builder.createOrFold<arith::ExtUIOp>(builder.getI64Type(), value);
}

/// Mixes `cells` of `array` into `hash`.
static void emitHash(Emission &emission, const Array &array,
                     const isl::set &cells, Value hash) {
  constexpr int64_t prime = 0x100000001b3;
  ImplicitLocOpBuilder &builder = emission.builder;
  IndexEmitter &indices = emission.indices;
  OpBuilder::InsertionGuard guard(builder);
  llvm::SaveAndRestore point(indices.dims);
  SmallVector<Value> subscripts;
  for (const Term &term : array.dimensions) {
    Value one = indices.getConstant(1);
    auto loop =
        DoOp::create(builder, indices.emitLowest(term.values, 0),
                     arith::AddIOp::create(
                         builder, indices.emitHighest(term.values, 0), one),
                     one, "hashed");
    builder.setInsertionPointToStart(loop.getBody());
    subscripts.push_back(loop.getIndex());
  }
  indices.dims = subscripts;
  emission.emitIf(indices.emitTest(cells), [&] {
    Value cell =
        emitBits(builder, LoadOp::create(builder, emission.views.at(&array),
                                         subscripts));
    Value mixed = arith::XOrIOp::create(
        builder, LoadOp::create(builder, hash, ValueRange()), cell);
    // The rotation brings the sign bits into play.
    Value turn = arith::ConstantIntOp::create(builder, 23, 64);
    mixed = arith::MulIOp::create(
        builder, LLVM::FshlOp::create(builder, mixed, mixed, turn),
        arith::ConstantIntOp::create(builder, prime, 64));
    StoreOp::create(builder, mixed, hash, ValueRange());
  });
}

/// The cells of each written array that the nest is sure to touch. Others need
/// not exist.
static llvm::MapVector<const Array *, isl::set>
findResults(const Model &model) {
  llvm::MapVector<const Array *, isl::set> results;
  for (const Statement *statement : model.source) {
    for (const Access &access : statement->accesses) {
      const Array &array = *access.array;
      if (!array.isWritten || array.isScratch() || access.isConditional ||
          !access.subscripts ||
          !llvm::all_of(array.dimensions, std::mem_fn(&Term::isBounded)))
        continue;
      isl::set &cells = results[&array];
      cells = cells.is_null() ? access.cells.range()
                              : cells.unite(access.cells.range()).coalesce();
    }
  }
  return results;
}

void nu::emitProbed(Emission &emission, unsigned nest,
                    function_ref<void()> emit) {
  ImplicitLocOpBuilder &builder = emission.builder;
  Value start = emitClock(builder);
  emit();
  Value ticks = arith::SubIOp::create(builder, emitClock(builder), start);

  Value hash = LocalOp::create(builder, "hash", builder.getI64Type());
  Value number = arith::ConstantIntOp::create(builder, nest, 64);
  StoreOp::create(builder, number, hash, ValueRange());
  for (auto &[array, cells] : findResults(emission.model))
    if (emission.views.contains(array))
      emitHash(emission, *array, cells, hash);
  ProbeOp::create(builder, number, ticks,
                  LoadOp::create(builder, hash, ValueRange()));
}
