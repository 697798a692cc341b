//===- Payoff.cpp - Whether kernels repay their launches and data ---------===//

#include "Offloading.h"

#include "Nu/Analysis/Cost.h"

using namespace mlir;
using namespace mlir::nu;

/// Less than this leaves a device mostly idle: iterations in all, and the
/// iterations and work-items of an average launch.
constexpr int64_t minIterations = 1 << 16;
constexpr int64_t minIterationsPerLaunch = 1 << 12;
constexpr int64_t minItemsPerLaunch = 128;

Value nu::emitFillsDevice(Emission &emission) {
  ImplicitLocOpBuilder &builder = emission.builder;
  IndexEmitter &indices = emission.indices;
  auto isAtLeast = [&](Value value, Value count, int64_t each) {
    return builder.createOrFold<arith::CmpIOp>(
        arith::CmpIPredicate::uge, value,
        builder.createOrFold<arith::MulIOp>(count, indices.getConstant(each)));
  };
  Value fills = indices.getBool(false);
  for (const Node &kernel : findKernels(emission.plan)) {
    for (const PlacedLeaf &leaf : emission.plan.getLeaves(kernel)) {
      const isl::set &domain = leaf.statement.domain;
      Value launches = indices.emitVolume(domain, kernel.getLevel());
      // A rank needs no more than a range of one loop.
      Value items =
          indices.emitVolume(domain, isSpread(emission.plan, kernel)
                                         ? leaf.getNumDims()
                                         : getGridDepth(emission.plan, kernel));
      Value iterations = indices.emitVolume(domain, leaf.getNumDims());
      Value own = isAtLeast(iterations, indices.getConstant(1), minIterations);
      own = indices.emitAnd(
          own, isAtLeast(iterations, launches, minIterationsPerLaunch));
      own = indices.emitAnd(own, isAtLeast(items, launches, minItemsPerLaunch));
      fills = indices.emitOr(fills, own);
    }
  }
  return fills;
}

/// The time of the original nest, if the host compiler vectorises what it can.
static Value emitHostCycles(Emission &emission) {
  constexpr int64_t vectorBytes = 32;
  constexpr double cyclesPerAccess = 1;
  // Iterations may take less than a cycle.
  constexpr int64_t fractions = 16;
  ImplicitLocOpBuilder &builder = emission.builder;
  IndexEmitter &indices = emission.indices;
  Value total = indices.getConstant(0);
  for (const Statement *statement : emission.model.source) {
    int64_t lanes = vectorBytes / getLaneBytes(*statement);
    double cycles = getArithmeticCycles(*statement, lanes);
    for (const Access &access : statement->accesses)
      cycles += access.array->isScratch() ? 0 : cyclesPerAccess;
    auto each = static_cast<int64_t>(cycles * fractions) / lanes;
    total = builder.createOrFold<arith::AddIOp>(
        builder.createOrFold<arith::MulIOp>(
            indices.emitVolume(statement->domain, statement->loops.size()),
            indices.getConstant(each)),
        total);
  }
  return builder.createOrFold<arith::DivUIOp>(total,
                                              indices.getConstant(fractions));
}

/// The bytes of the box around the cells of `array`.
static std::pair<Value, Value> emitReach(Emission &emission,
                                         const Array &array) {
  ImplicitLocOpBuilder &builder = emission.builder;
  IndexEmitter &indices = emission.indices;
  Value begin = indices.getConstant(array.offset);
  Value end = indices.getConstant(array.offset + getBytes(array.elementType));
  for (const Term &term : array.dimensions) {
    Value stride = CheckedArithmetic(emission).evaluate(term.scale);
    Value first = builder.createOrFold<arith::MulIOp>(
        indices.emitLowest(term.values, 0), stride);
    Value last = builder.createOrFold<arith::MulIOp>(
        indices.emitHighest(term.values, 0), stride);
    begin = builder.createOrFold<arith::AddIOp>(
        builder.createOrFold<arith::MinSIOp>(first, last), begin);
    end = builder.createOrFold<arith::AddIOp>(
        builder.createOrFold<arith::MaxSIOp>(first, last), end);
  }
  return {begin, end};
}

Value nu::emitRepays(Emission &emission, Value fills) {
  ImplicitLocOpBuilder &builder = emission.builder;
  IndexEmitter &indices = emission.indices;
  Value launches = indices.getConstant(0);
  SetVector<std::pair<const Array *, unsigned>> uses;
  for (const Node &kernel : findKernels(emission.plan)) {
    ArrayRef<PlacedLeaf> leaves = emission.plan.getLeaves(kernel);
    launches = builder.createOrFold<arith::AddIOp>(
        indices.emitVolume(leaves[0].statement.domain, kernel.getLevel()),
        launches);
    for (const PlacedLeaf &leaf : leaves)
      for (const Access &access : leaf.statement.accesses)
        if (!access.array->isScratch())
          uses.insert({access.array, access.isWrite});
  }

  auto body = std::make_unique<Block>();
  OpBuilder announcer(builder.getContext());
  announcer.setInsertionPointToEnd(body.get());
  for (auto [array, isWrite] : uses) {
    auto [begin, end] = emitReach(emission, *array);
    Value base = emission.invariants.lookupOrDefault(array->base);
    if (isWrite)
      WritesOp::create(announcer, builder.getLoc(), base, begin, end,
                       indices.getBool(false), ValueRange());
    else
      ReadsOp::create(announcer, builder.getLoc(), base, begin, end,
                      ValueRange());
  }
  auto repays = RepaysOp::create(builder, builder.getI1Type(), fills,
                                 emitHostCycles(emission), launches);
  repays.getRegion().push_back(body.release());
  return repays;
}
