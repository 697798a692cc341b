//===- Conditions.cpp - When a check can fail -----------------------------===//

#include "ImportLoops/Conditions.h"

#include "Common/Builders.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::nu;

constexpr uint64_t budget = 4'000'000;
constexpr unsigned maxDepth = 64;
constexpr size_t maxPieces = 8;
constexpr int64_t maxParameter = int64_t{1} << 40;
constexpr int64_t maxMagnitude = int64_t{1} << 62;

Conditions::Conditions(Operation *scope)
    : scope(scope), isl(budget),
      universe(isl::set::universe(isl::space::unit(isl.get()))) {}

bool Conditions::isInvariant(Value value) {
  Operation *op = value.getDefiningOp();
  if (!scope->isAncestor(value.getParentBlock()->getParentOp()))
    return true;
  if (!op)
    return isa<FunctionOpInterface>(value.getParentBlock()->getParentOp()) &&
           value.getParentBlock()->isEntryBlock();
  if (auto known = invariance.find(value); known != invariance.end())
    return known->second;
  llvm::SaveAndRestore nested(depth, depth + 1);
  bool result = depth < 4 * maxDepth && !op->getNumRegions() && isPure(op) &&
                llvm::all_of(
                    op->getOperands(),
                    [&](Value operand) { return isInvariant(operand); });
  return invariance[value] = result;
}

isl::pw_aff Conditions::addSymbol(Value value) {
  return isl::pw_aff::param_on_domain(
      universe, isl::id::alloc(isl.get(), "p", value.getAsOpaquePointer()));
}

static Value getSymbol(const isl::space &space, unsigned position) {
  return Value::getFromOpaquePointer(
      space.dim_id(isl::dim::param, position).get_user());
}

static unsigned countSymbols(const isl::space &space) {
  return std::max(isl_space_dim(space.get(), isl_dim_param), 0);
}

//===----------------------------------------------------------------------===//
// Integers
//===----------------------------------------------------------------------===//

std::optional<Conditions::Integer> Conditions::evaluate(Value value) {
  if (auto known = integers.find(value); known != integers.end())
    return known->second;
  Type type = value.getType();
  if (!(type.isIndex() || type.isInteger(64)) || depth > maxDepth)
    return std::nullopt;
  llvm::SaveAndRestore nested(depth, depth + 1);
  Operation *op = value.getDefiningOp();
  std::optional<Integer> result;
  if (std::optional<int64_t> literal = getConstantIntValue(value))
    result = {constant(universe.space(), *literal),
              std::abs(static_cast<double>(*literal))};
  else if (op)
    result = evaluateLinear(op);
  if (!result && isInvariant(value)) {
    bounded.insert(value);
    result = {addSymbol(value), maxParameter};
  } else if (!result) {
    result =
        op ? evaluatePiecewise(op) : evaluateIndex(cast<BlockArgument>(value));
  }
  if (result && (result->magnitude > maxMagnitude ||
                 piecesOf(result->function).size() > maxPieces))
    result.reset();
  return integers[value] = result;
}

std::optional<Conditions::Integer> Conditions::evaluateLinear(Operation *op) {
  if (isa<arith::IndexCastOp>(op))
    return evaluate(op->getOperand(0));
  auto isConstant = [](Value value) { return getConstantIntValue(value); };
  bool isQuotient = isa<arith::FloorDivSIOp>(op) &&
                    getConstantIntValue(op->getOperand(1)) > 0;
  if (!isa<arith::AddIOp, arith::SubIOp>(op) && !isQuotient &&
      !(isa<arith::MulIOp>(op) && llvm::any_of(op->getOperands(), isConstant)))
    return std::nullopt;
  std::optional<Integer> a = evaluate(op->getOperand(0));
  std::optional<Integer> b = evaluate(op->getOperand(1));
  if (!a || !b)
    return std::nullopt;
  if (isQuotient)
    return {{a->function.div(b->function).floor(), a->magnitude}};
  if (isa<arith::MulIOp>(op))
    return {{a->function.mul(b->function), a->magnitude * b->magnitude}};
  return {{isa<arith::AddIOp>(op) ? a->function.add(b->function)
                                  : a->function.sub(b->function),
           a->magnitude + b->magnitude}};
}

std::optional<Conditions::Integer>
Conditions::evaluatePiecewise(Operation *op) {
  if (!isa<arith::MinSIOp, arith::MaxSIOp, arith::SelectOp>(op))
    return std::nullopt;
  ValueRange arms = op->getOperands().take_back(2);
  std::optional<Integer> a = evaluate(arms[0]), b = evaluate(arms[1]);
  if (!a || !b)
    return std::nullopt;
  double magnitude = std::max(a->magnitude, b->magnitude);
  if (isa<arith::MinSIOp>(op))
    return {{a->function.min(b->function), magnitude}};
  if (isa<arith::MaxSIOp>(op))
    return {{a->function.max(b->function), magnitude}};
  isl::set first = mayBe(op->getOperand(0), true);
  isl::set second = mayBe(op->getOperand(0), false);
  if (!isEmpty(first.intersect(second)))
    return std::nullopt;
  return {{a->function.intersect_domain(first).union_add(
               b->function.intersect_domain(second)),
           magnitude}};
}

std::optional<Conditions::Integer>
Conditions::evaluateIndex(BlockArgument index) {
  auto loop = dyn_cast<DoOp>(index.getOwner()->getParentOp());
  if (!loop)
    return std::nullopt;
  unsigned level = index.getArgNumber();
  std::optional<Integer> first = evaluate(loop.getLowerBounds()[level]);
  std::optional<Integer> end = evaluate(loop.getUpperBounds()[level]);
  if (!first || !end)
    return std::nullopt;
  return {{addSymbol(index), std::max(first->magnitude, end->magnitude)}};
}

//===----------------------------------------------------------------------===//
// Sets
//===----------------------------------------------------------------------===//

isl::set Conditions::mayCompare(Operation *comparison, bool truth) {
  using enum arith::CmpIPredicate;
  arith::CmpIPredicate order = cast<arith::CmpIOp>(comparison).getPredicate();
  std::optional<Integer> a = evaluate(comparison->getOperand(0));
  std::optional<Integer> b = evaluate(comparison->getOperand(1));
  if (!a || !b)
    return universe;
  switch (truth ? order : arith::invertPredicate(order)) {
  case eq:
    return a->function.eq_set(b->function);
  case ne:
    return a->function.ne_set(b->function);
  case slt:
    return a->function.lt_set(b->function);
  case sle:
    return a->function.le_set(b->function);
  case sgt:
    return a->function.gt_set(b->function);
  case sge:
    return a->function.ge_set(b->function);
  default:
    return universe;
  }
}

isl::set Conditions::mayBe(Value condition, bool truth) {
  if (auto known = truths[truth].find(condition); known != truths[truth].end())
    return known->second;
  llvm::SaveAndRestore nested(depth, depth + 1);
  auto choose = [&](Value choice, Value first, Value second) {
    return mayBe(choice, true)
        .intersect(mayBe(first, truth))
        .unite(mayBe(choice, false).intersect(mayBe(second, truth)));
  };
  Operation *op = condition.getDefiningOp();
  isl::set set = universe;
  if (std::optional<int64_t> literal = getConstantIntValue(condition)) {
    if ((*literal != 0) != truth)
      set = isl::set::empty(universe.space());
  } else if (isInvariant(condition)) {
    isl::pw_aff zero = constant(universe.space(), 0);
    set = truth ? addSymbol(condition).gt_set(zero)
                : addSymbol(condition).le_set(zero);
  } else if (!op || depth > maxDepth) {
    return universe;
  } else if (isa<arith::CmpIOp>(op)) {
    set = mayCompare(op, truth);
  } else if (isa<LLVM::ExpectOp>(op)) {
    set = mayBe(op->getOperand(0), truth);
  } else if (isa<arith::XOrIOp>(op) &&
             matchPattern(op->getOperand(1), m_One())) {
    set = mayBe(op->getOperand(0), !truth);
  } else if (isa<arith::AndIOp, arith::OrIOp>(op)) {
    isl::set a = mayBe(op->getOperand(0), truth);
    isl::set b = mayBe(op->getOperand(1), truth);
    set = isa<arith::AndIOp>(op) == truth ? a.intersect(b) : a.unite(b);
  } else if (isa<arith::SelectOp>(op)) {
    set = choose(op->getOperand(0), op->getOperand(1), op->getOperand(2));
  } else if (auto branch = dyn_cast<scf::IfOp>(op)) {
    unsigned number = cast<OpResult>(condition).getResultNumber();
    set = choose(branch.getCondition(), branch.thenYield().getOperand(number),
                 branch.elseYield().getOperand(number));
  }
  set = set.coalesce();
  return truths[truth][condition] =
             piecesOf(set).size() > maxPieces ? universe : set;
}

/// A superset of the points at which `block` runs.
isl::set Conditions::getDomain(Block *block) {
  if (auto known = domains.find(block); known != domains.end())
    return known->second;
  Operation *owner = block->getParentOp();
  isl::set domain = owner == scope ? universe : getDomain(owner->getBlock());
  if (auto branch = dyn_cast<scf::IfOp>(owner)) {
    isl::set inner = domain
                         .intersect(mayBe(branch.getCondition(),
                                          block == branch.thenBlock()))
                         .coalesce();
    if (piecesOf(inner).size() <= maxPieces)
      domain = inner;
  } else if (auto loop = dyn_cast<DoOp>(owner)) {
    for (unsigned level = 0; level < loop.getDepth(); ++level) {
      std::optional<Integer> index = evaluate(loop.getIndex(level));
      if (!index)
        continue;
      isl::pw_aff first = evaluate(loop.getLowerBounds()[level])->function;
      isl::pw_aff end = evaluate(loop.getUpperBounds()[level])->function;
      const isl::pw_aff &at = index->function;
      isl::set up = at.ge_set(first).intersect(at.lt_set(end));
      isl::set down = at.le_set(first).intersect(at.gt_set(end));
      int64_t step = getConstantIntValue(loop.getSteps()[level]).value_or(0);
      domain = domain.intersect(step > 0   ? up
                                : step < 0 ? down
                                           : up.unite(down));
      if (step != 0 && step != 1 && step != -1 && step > -maxParameter)
        domain = domain.intersect(isl::manage(isl_pw_aff_zero_set(
            at.sub(first).mod(isl::val(isl.get(), std::abs(step))).release())));
    }
  }
  return domains[block] = domain;
}

isl::set Conditions::eliminateIndices(isl::set set) {
  isl::space space = set.space();
  for (unsigned position = countSymbols(space); position-- > 0;)
    if (!isInvariant(getSymbol(space, position)))
      set = set.project_out(isl::dim::param, position, 1);
  return set.coalesce();
}

Conditions::Failure Conditions::findFailure(Value condition, Operation *user) {
  isl::set domain = getDomain(user->getBlock());
  isl::set parameters =
      eliminateIndices(domain.intersect(mayBe(condition, false)));
  isl::set reach = eliminateIndices(domain);
  return {parameters,
          parameters.is_null() ||
              (!isEmpty(reach) && reach.is_subset(parameters).is_true())};
}

//===----------------------------------------------------------------------===//
// The test
//===----------------------------------------------------------------------===//

Value Conditions::emitInvariant(ImplicitLocOpBuilder &builder, Value value) {
  Operation *op = value.getDefiningOp();
  if (op && scope->isAncestor(op) && !emitted.contains(value)) {
    for (Value operand : op->getOperands())
      emitInvariant(builder, operand);
    builder.clone(*op, emitted);
  }
  return emitted.lookupOrDefault(value);
}

/// Null if it might overflow.
Value Conditions::emitFunction(ImplicitLocOpBuilder &builder,
                               const isl::aff &function) {
  Type i64 = builder.getI64Type();
  isl::val denominator = function.get_denominator_val();
  isl::aff whole = function.scale(denominator);
  std::optional<int64_t> divisor = toInteger(denominator);
  std::optional<int64_t> offset = toInteger(whole.get_constant_val());
  if (!divisor || !offset)
    return nullptr;
  Value sum = createInteger(builder, i64, *offset);
  double magnitude = std::abs(static_cast<double>(*offset));
  for (isl_dim_type kind : {isl_dim_param, isl_dim_div}) {
    for (int at = 0; at < isl_aff_dim(whole.get(), kind); ++at) {
      std::optional<int64_t> factor = toInteger(
          isl::manage(isl_aff_get_coefficient_val(whole.get(), kind, at)));
      if (factor == 0)
        continue;
      Value value =
          kind == isl_dim_div
              ? emitFunction(builder,
                             isl::manage(isl_aff_get_div(whole.get(), at)))
              : emitInvariant(
                    builder,
                    getSymbol(isl::manage(isl_aff_get_space(whole.get())), at));
      if (!factor || !value)
        return nullptr;
      // isl keeps the coefficients of a quotient below its divisor.
      magnitude += std::abs(static_cast<double>(*factor)) * maxParameter *
                   (kind == isl_dim_div ? maxDepth : 1);
      value = value.getType().isInteger(1)
                  ? arith::ExtUIOp::create(builder, i64, value)
                  : castInteger(builder, value, i64);
      sum = builder.createOrFold<arith::AddIOp>(
          builder.createOrFold<arith::MulIOp>(
              value, createInteger(builder, i64, *factor)),
          sum);
    }
  }
  if (magnitude > 1.5 * maxMagnitude)
    return nullptr;
  return builder.createOrFold<arith::FloorDivSIOp>(
      sum, createInteger(builder, i64, *divisor));
}

/// Passes over the constraints that it cannot test.
Value Conditions::emitContains(ImplicitLocOpBuilder &builder,
                               const isl::basic_set &piece) {
  Value contains = createInteger(builder, builder.getI1Type(), -1);
  for (const Constraint &constraint : constraintsOf(piece))
    if (Value value = emitFunction(builder, constraint.expression))
      contains = builder.createOrFold<arith::AndIOp>(
          builder.createOrFold<arith::CmpIOp>(
              constraint.isEquality ? arith::CmpIPredicate::eq
                                    : arith::CmpIPredicate::sge,
              value, createInteger(builder, value.getType(), 0)),
          contains);
  return contains;
}

Value Conditions::emitAvoids(ImplicitLocOpBuilder &builder,
                             ArrayRef<isl::set> sets) {
  Type i1 = builder.getI1Type(), i64 = builder.getI64Type();
  Value no = createInteger(builder, i1, 0),
        yes = createInteger(builder, i1, -1);
  Value fails = no;
  auto failIf = [&](Value condition) {
    fails = builder.createOrFold<arith::OrIOp>(fails, condition);
  };
  for (Value parameter : bounded) {
    Value shifted = arith::AddIOp::create(
        builder, castInteger(builder, emitInvariant(builder, parameter), i64),
        createInteger(builder, i64, maxParameter));
    failIf(
        arith::CmpIOp::create(builder, arith::CmpIPredicate::ugt, shifted,
                              createInteger(builder, i64, 2 * maxParameter)));
  }
  for (const isl::set &set : sets)
    for (const isl::basic_set &piece :
         piecesOf(isl::manage(isl_set_compute_divs(set.copy()))))
      failIf(emitContains(builder, piece));
  return isl.hasFailed() ? no : builder.createOrFold<arith::XOrIOp>(fails, yes);
}
