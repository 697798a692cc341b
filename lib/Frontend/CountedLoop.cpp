//===- CountedLoop.cpp - Builds nu.do from the loops that count -----------===//
//
// The index of a `nu.do` is a mathematical integer, while C's may wrap. A
// signed index that is compared as it stands keeps its type, since its overflow
// is undefined. Any other is counted in 64 bits, on condition that it stays in
// the range of each type that it passes through on its way to the test.
//
//===----------------------------------------------------------------------===//

#include "Induction.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::nu;
using namespace mlir::nu::raising;
using enum arith::CmpIPredicate;

/// Bounds and steps below this leave room to add a few of them in 64 bits.
constexpr int64_t maxMagnitude = int64_t{1} << 60;

namespace {
class CountedLoopBuilder {
public:
  CountedLoopBuilder(OpBuilder &builder, OpenLoop &loop)
      : builder(builder), loop(loop), math{builder, loop.loc} {}

  LogicalResult match();
  SmallVector<Value> build(SmallVectorImpl<Variable> &variables);

private:
  LogicalResult matchDirection();
  bool isSigned(const ExitTest &test) const;
  bool isDirect(const ExitTest &test) const;
  bool needsGuardOnData() const;
  void computeBounds();
  Value computeBound(const ExitTest &test);
  Value widenBound(Value value, bool isSigned);
  void requireNoWrap();
  void requireFit(Fit fit, Value last);
  void cancelSharedProduct();
  Value countTrips(Value limit);
  Value computeFinalIndex(Value limit);
  Value computeInduction(unsigned carried, Value index);
  void carryResults();
  Value computeLastValue(unsigned carried);
  SmallVector<Value> computeResults(ArrayRef<Value> locals);
  DoOp buildLoop(ArrayRef<Value> locals);
  SmallVector<Value> computeCarried(Value index, ArrayRef<Value> locals);

  Value nearer(Value lhs, Value rhs) {
    return direction > 0 ? math.build<arith::MinSIOp>(lhs, rhs)
                         : math.build<arith::MaxSIOp>(lhs, rhs);
  }
  Value farther(Value lhs, Value rhs) {
    return direction > 0 ? math.build<arith::MaxSIOp>(lhs, rhs)
                         : math.build<arith::MinSIOp>(lhs, rhs);
  }

  OpBuilder &builder;
  OpenLoop &loop;
  ExactMath math;

  SmallVector<ExitTest> tests;
  SmallVector<Value> invariantTests;
  /// For each carried value, its step if it has one.
  SmallVector<std::optional<Shifted>> steps;
  /// For each that the loop need not carry after all, its value afterwards.
  SmallVector<Value> lastValues;
  /// The carried value that the tests compare.
  unsigned primary = 0;
  int direction = 0;
  /// Whether the body comes before the test, as in a `do` loop.
  bool testsLast = false;
  bool isIndexSigned = true;
  bool keepsType = false;
  Value start, end, step;
  /// What to add to the loop's index to get the user's, or null.
  Value origin;
};
} // namespace

LogicalResult CountedLoopBuilder::match() {
  testsLast = loop.body.empty();
  auto findWrite = [](Operation *op) {
    return isMemoryEffectFree(op) || isa<LoadOp>(op) ? WalkResult::advance()
                                                     : WalkResult::interrupt();
  };
  // A test that comes first is run once more after the loop.
  if (!testsLast && loop.test.walk(findWrite).wasInterrupted())
    return failure();

  InductionMatcher matcher(loop, math);
  if (failed(matcher.matchTests(tests, invariantTests)) || tests.empty())
    return failure();
  for (unsigned carried = 0; carried < loop.inits.size(); ++carried)
    steps.push_back(matcher.matchStep(carried));
  primary = tests.front().index.carried;
  if (!steps[primary] || llvm::any_of(tests, [&](ExitTest &test) {
        return test.index.carried != primary;
      }))
    return failure();
  keepsType =
      steps[primary]->isExact && !testsLast &&
      llvm::all_of(tests, [&](ExitTest &test) { return isDirect(test); });
  return success(succeeded(matchDirection()) && !needsGuardOnData());
}

static bool isInclusive(const ExitTest &test) {
  return llvm::is_contained({sle, ule, sge, uge}, test.predicate);
}

/// Whether `test` compares the index as it stands with a bound that fits its
/// type.
bool CountedLoopBuilder::isDirect(const ExitTest &test) const {
  // Only a loop that has no other test proves that `n + 1` does not overflow.
  bool isAlone = tests.size() + invariantTests.size() == 1;
  return test.index.isExact && isSigned(test) &&
         (isAlone || !isInclusive(test)) &&
         test.bound.getType() == loop.inits[primary].getType() &&
         getConstantIntValue(test.index.offset) == 0;
}

/// Whether counting would need a condition on loaded values, which no guard can
/// test. As an `scf.while`, the loop leaves those around it free.
bool CountedLoopBuilder::needsGuardOnData() const {
  if (keepsType && getConstantIntValue(steps[primary]->offset) &&
      llvm::none_of(tests,
                    [](const ExitTest &test) { return test.predicate == ne; }))
    return false;
  SmallVector<Value> sources{loop.inits[primary], steps[primary]->offset};
  for (const ExitTest &test : tests)
    sources.append({test.bound, test.index.offset});
  return dependsOnData(sources);
}

LogicalResult CountedLoopBuilder::matchDirection() {
  if (std::optional<int64_t> size =
          getConstantIntValue(steps[primary]->offset)) {
    if (*size == 0 || *size > maxMagnitude || *size < -maxMagnitude)
      return failure();
    direction = *size > 0 ? 1 : -1;
  }
  for (const ExitTest &test : tests) {
    if (test.predicate == ne)
      continue;
    int implied =
        llvm::is_contained({slt, sle, ult, ule}, test.predicate) ? 1 : -1;
    if (direction == -implied)
      return failure();
    direction = implied;
  }
  return success(direction != 0);
}

bool CountedLoopBuilder::isSigned(const ExitTest &test) const {
  if (test.predicate != ne)
    return llvm::is_contained({slt, sle, sgt, sge}, test.predicate);
  // Either reading is right, so take the one that is likelier to hold.
  return steps[primary]->isExact ||
         getConstantIntValue(test.bound).value_or(0) < 0;
}

/// `value` in the type of the loop's index.
Value CountedLoopBuilder::widenBound(Value value, bool isSigned) {
  if (keepsType)
    return value;
  if (value.getType().isInteger(64) &&
      !(isSigned && value.getDefiningOp<arith::ExtSIOp>())) {
    math.require(sge, value, isSigned ? -maxMagnitude : 0);
    math.require(sle, value, maxMagnitude);
  }
  return math.widen(value, isSigned);
}

/// The first index that fails `test`, or one before it that no step lands on.
Value CountedLoopBuilder::computeBound(const ExitTest &test) {
  Value bound = widenBound(test.bound, isSigned(test));
  if (!keepsType)
    bound = math.sub(bound, widenBound(test.index.offset, /*isSigned=*/true));
  if (isInclusive(test))
    return math.add(bound, direction);
  if (test.predicate == ne) {
    math.require(direction > 0 ? sle : sge, start, bound);
    if (getConstantIntValue(step) != direction) {
      Value distance = math.sub(math.widen(bound), math.widen(start));
      math.require(
          eq,
          math.build<arith::RemSIOp>(math.mul(distance, direction),
                                     math.mul(math.widen(step), direction)),
          0);
    }
  }
  return bound;
}

/// The index moves one way, so it is enough to check where it starts and ends.
void CountedLoopBuilder::requireFit(Fit fit, Value last) {
  Value low = math.add(start, fit.offset), high = math.add(last, fit.offset);
  if (direction < 0)
    std::swap(low, high);
  if (fit.width < 64 || !fit.isSigned)
    math.require(sge, low, fit.isSigned ? llvm::minIntN(fit.width) : 0);
  if (fit.width < 64)
    math.require(sle, high, llvm::maxIntN(fit.width + !fit.isSigned));
}

void CountedLoopBuilder::computeBounds() {
  Value init = loop.inits[primary];
  ExitTest &first = tests.front();
  isIndexSigned =
      steps[primary]->isExact ||
      (first.index.fits.empty() ? isSigned(first)
                                : first.index.fits.front().isSigned);

  start = widenBound(init, isIndexSigned);
  step = keepsType ? math.convert(steps[primary]->offset, init.getType())
                   : widenBound(steps[primary]->offset, /*isSigned=*/true);
  math.require(direction > 0 ? sgt : slt, step, 0);
  for (const ExitTest &test : tests)
    end = end ? nearer(end, computeBound(test)) : computeBound(test);
  for (Value holds : invariantTests)
    end = math.build<arith::SelectOp>(holds, end, start);
  if (!keepsType)
    requireNoWrap();
  if (testsLast)
    end = farther(math.add(start, direction), math.add(end, step));
}

void CountedLoopBuilder::requireNoWrap() {
  bool isExact = steps[primary]->isExact;
  // A step that is not constant would make the exact end not affine.
  Value last = getConstantIntValue(step) ? computeFinalIndex(end)
                                         : farther(start, math.add(end, step));
  if (!isExact)
    requireFit({math.constant(0, start.getType()),
                loop.inits[primary].getType().getIntOrFloatBitWidth(),
                isIndexSigned},
               last);
  for (ExitTest &test : tests) {
    test.index.fits.push_back({test.index.offset,
                               test.bound.getType().getIntOrFloatBitWidth(),
                               isSigned(test)});
    for (Fit fit : test.index.fits)
      if (!fit.isSigned || !isExact || !test.index.isExact)
        requireFit(fit, last);
  }
}

/// Splits `value` into terms whose exact sum it is.
static void collectTerms(Value value, SmallVectorImpl<Value> &terms) {
  constexpr unsigned maxTerms = 8;
  auto sum = value.getDefiningOp<arith::AddIOp>();
  if (!sum || !sum.hasNoSignedWrap() || terms.size() >= maxTerms)
    return terms.push_back(value);
  collectTerms(sum.getLhs(), terms);
  collectTerms(sum.getRhs(), terms);
}

static bool isProduct(Value value) {
  if (auto extension = value.getDefiningOp<arith::ExtSIOp>())
    value = extension.getIn();
  auto product = value.getDefiningOp<arith::MulIOp>();
  return product && llvm::none_of(product->getOperands(), [](Value factor) {
           return getConstantIntValue(factor).has_value();
         });
}

/// Makes a loop from `i * n` to `i * n + m`, whose bounds are not affine, count
/// from 0 to `m`. Iterators over a row look like that.
void CountedLoopBuilder::cancelSharedProduct() {
  SmallVector<Value> first, last;
  collectTerms(start, first);
  collectTerms(end, last);
  auto *shared = llvm::find_if(first, [&](Value term) {
    return isProduct(term) && llvm::is_contained(last, term);
  });
  if (shared == first.end())
    return;
  origin = math.widen(*shared);
  last.erase(llvm::find(last, *shared));
  first.erase(shared);
  auto sum = [&](ArrayRef<Value> terms) {
    Value total = math.constant(0, origin.getType());
    for (Value term : terms)
      total = math.add(math.widen(term), total);
    return total;
  };
  start = sum(first);
  end = sum(last);
  step = math.widen(step);
}

/// The iterations before the index reaches `limit`, which is not behind the
/// start, as an `i64`.
Value CountedLoopBuilder::countTrips(Value limit) {
  Value from = math.widen(start), to = math.widen(limit);
  Value distance = direction > 0 ? math.sub(to, from) : math.sub(from, to);
  Value size = math.mul(math.widen(step), direction);
  return math.build<arith::DivSIOp>(math.add(distance, math.add(size, -1)),
                                    size);
}

/// The first index that is not short of `limit`.
Value CountedLoopBuilder::computeFinalIndex(Value limit) {
  limit = farther(start, limit);
  if (getConstantIntValue(step) == direction)
    return limit;
  Value moved = math.mul(countTrips(limit), math.widen(step));
  return math.convert(math.add(math.widen(start), moved), start.getType());
}

/// The value that a carried value with a step has at `index`.
Value CountedLoopBuilder::computeInduction(unsigned carried, Value index) {
  Value init = loop.inits[carried];
  if (carried == primary)
    return math.convert(origin ? math.add(origin, index) : index,
                        init.getType(), isIndexSigned);
  Value trips = countTrips(index), size = steps[carried]->offset;
  if (steps[carried]->isExact)
    return math.convert(math.add(math.mul(trips, size), math.widen(init)),
                        init.getType());
  Value moved =
      math.wrap(math.build<arith::MulIOp>(trips, size), init.getType());
  return math.build<arith::AddIOp>(moved, init);
}

/// Makes each result of a loop that tests last the next value of something that
/// it carries.
void CountedLoopBuilder::carryResults() {
  for (Value result : loop.results) {
    if (result.getParentBlock() != &loop.test ||
        llvm::is_contained(loop.nexts, result))
      continue;
    Type type = result.getType();
    loop.test.addArgument(type, loop.loc);
    loop.names.push_back("last");
    loop.inits.push_back(arith::ConstantOp::create(builder, loop.loc,
                                                   builder.getZeroAttr(type)));
    loop.nexts.push_back(result);
    steps.emplace_back();
  }
}

/// Null unless the value after the loop follows from the last index.
Value CountedLoopBuilder::computeLastValue(unsigned carried) {
  auto hasStep = [&](unsigned other) { return steps[other].has_value(); };
  std::optional<SmallVector<Operation *>> ops =
      testsLast || !getConstantIntValue(step)
          ? std::nullopt
          : findLastValue(loop, carried, hasStep);
  if (!ops)
    return nullptr;
  Value last = math.sub(computeFinalIndex(end), step);
  IRMapping mapping;
  for (auto [other, argument] : llvm::enumerate(loop.test.getArguments()))
    mapping.map(argument, hasStep(other) ? computeInduction(other, last)
                                         : loop.inits[other]);
  for (Operation *op : *ops)
    builder.clone(*op, mapping);
  return math.build<arith::SelectOp>(
      math.build<arith::CmpIOp>(direction > 0 ? slt : sgt, start, end),
      mapping.lookupOrDefault(loop.nexts[carried]), loop.inits[carried]);
}

SmallVector<Value> CountedLoopBuilder::computeCarried(Value index,
                                                      ArrayRef<Value> locals) {
  SmallVector<Value> values;
  for (auto [carried, local] : llvm::enumerate(locals))
    values.push_back(local ? loadScalar(builder, loop.loc, local,
                                        loop.inits[carried].getType())
                     : steps[carried] ? computeInduction(carried, index)
                                      : lastValues[carried]);
  return values;
}

SmallVector<Value> CountedLoopBuilder::computeResults(ArrayRef<Value> locals) {
  SmallVector<Value> finals = computeCarried(computeFinalIndex(end), locals);
  IRMapping after;
  if (testsLast) {
    for (auto [next, value] : llvm::zip_equal(loop.nexts, finals))
      if (next.getParentBlock() == &loop.test)
        after.map(next, value);
  } else {
    after.map(loop.test.getArguments(), finals);
    for (Operation &op : loop.test)
      builder.clone(op, after);
  }
  return llvm::map_to_vector(loop.results, [&](Value result) {
    return after.lookupOrDefault(result);
  });
}

/// How many plain copies lead to the next value of `carried`.
static unsigned countCopies(OpenLoop &loop, unsigned carried) {
  unsigned copies = 0;
  for (; copies < loop.nexts.size(); ++copies) {
    auto source = dyn_cast<BlockArgument>(loop.nexts[carried]);
    if (!source || source.getOwner() != &loop.test)
      break;
    carried = source.getArgNumber();
  }
  return copies;
}

DoOp CountedLoopBuilder::buildLoop(ArrayRef<Value> locals) {
  auto doOp =
      DoOp::create(builder, loop.loc, start, end, step, loop.names[primary]);
  OpBuilder::InsertionGuard guard(builder);
  Block *block = doOp.getBody();
  builder.setInsertionPointToEnd(block);
  SmallVector<Value> current = computeCarried(doOp.getIndex(), locals);
  block->getOperations().splice(block->end(), loop.test.getOperations());
  block->getOperations().splice(block->end(), loop.body.getOperations());

  // In `older = old; old = new`, each variable is read before it is replaced.
  auto order = llvm::to_vector(llvm::seq<unsigned>(locals.size()));
  llvm::sort(order, [&](unsigned lhs, unsigned rhs) {
    return std::pair(countCopies(loop, rhs), lhs) <
           std::pair(countCopies(loop, lhs), rhs);
  });
  for (unsigned carried : order)
    if (Value next = loop.nexts[carried]; locals[carried])
      storeScalar(builder, next.getDefiningOp() ? next.getLoc() : loop.loc,
                  next, locals[carried]);
  for (auto [from, to] : llvm::zip_equal(loop.test.getArguments(), current))
    from.replaceAllUsesWith(to);
  return doOp;
}

SmallVector<Value>
CountedLoopBuilder::build(SmallVectorImpl<Variable> &variables) {
  computeBounds();
  cancelSharedProduct();
  if (testsLast)
    carryResults();
  SmallVector<Value> locals(steps.size());
  for (auto [carried, step] : llvm::enumerate(steps))
    lastValues.push_back(step ? Value() : computeLastValue(carried));
  for (auto [local, step, last, name, init] :
       llvm::zip_equal(locals, steps, lastValues, loop.names, loop.inits)) {
    if (step || last)
      continue;
    local = LocalOp::create(builder, loop.loc, name,
                            getStorageType(init.getType()));
    storeScalar(builder, loop.loc, init, local);
  }

  // The code after the loop comes first, while the test is there to be copied.
  Operation *beforeLoop = &builder.getBlock()->back();
  SmallVector<Value> results = computeResults(locals);
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointAfter(beforeLoop);
  loop.counted = buildLoop(locals);
  for (Value local : locals)
    if (local)
      variables.push_back({local.getDefiningOp<LocalOp>(), loop.counted});
  return results;
}

FailureOr<SmallVector<Value>>
raising::buildCountedLoop(OpBuilder &builder, OpenLoop &loop,
                          SmallVectorImpl<Variable> &variables) {
  CountedLoopBuilder counted(builder, loop);
  if (failed(counted.match()))
    return failure();
  return counted.build(variables);
}
