//===- TranslateControlFlow.cpp - Structured loops and conditions ---------===//

#include "Translator.h"

#include "Nu/Target/Identifiers.h"

#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::nu;
using namespace mlir::nu::source;

/// The cycles of work that repay a fork and a join.
constexpr int64_t minWork = 25'000;

Statements Translator::collect(function_ref<void()> fill) {
  Statements list;
  llvm::SaveAndRestore into(statements, &list);
  Known::ScopeTy scope(known);
  fill();
  return list;
}

void Translator::translateOps(Block &block) {
  for (Operation &op : block)
    if (!op.hasTrait<OpTrait::IsTerminator>())
      translate(&op);
}

/// A loop over `index`, given its first value, its limit and its step.
Statement Translator::buildLoop(Value index, StringRef name,
                                ArrayRef<Value> bounds,
                                function_ref<void()> fill) {
  const Expr *first = get(bounds[0]), *limit = get(bounds[1]),
             *step = get(bounds[2]);
  Scalar type = first->type;
  if (!isInteger(type)) {
    refuse("a loop has an index of one bit");
    return {Statement::Break};
  }
  bool isFixed = step->is(Code::Constant) && step->bits != 0;
  // A narrow index could overflow in its last step.
  Scalar counted =
      isFixed && (step->bits == 1 || step->bits == -1) ? type : Scalar::I64;
  for (const Expr **bound : {&first, &limit, &step})
    *bound = exprs.convert(*bound, counted);
  Statement loop{.kind = Statement::For,
                 .value = limit,
                 .first = first,
                 .step = step->bits};
  if (!isFixed) {
    const Expr *zero = exprs.getIndex(0), *one = exprs.getIndex(1);
    const Expr *rises = exprs.get(Code::Gt, step, zero);
    const Expr *low = simplify(exprs.select(rises, first, limit));
    const Expr *high = simplify(exprs.select(rises, limit, first));
    const Expr *last = exprs.get(
        Code::UnsignedDiv,
        exprs.get(Code::WrapSub, exprs.get(Code::WrapSub, high, low), one),
        exprs.get(Code::Abs, Scalar::I64, step));
    loop.first = zero;
    loop.value =
        simplify(exprs.select(exprs.get(Code::Lt, low, high),
                              exprs.get(Code::WrapAdd, last, one), zero));
    loop.step = 1;
  }
  Interval from = loop.first->range, to = loop.value->range;
  loop.target = exprs.getVariable(exprs.addVariable(
      {.name = (name + (isFixed ? "" : ".count")).str(),
       .type = counted,
       .range = loop.step > 0
                    ? Interval{from.low, std::max(from.low, to.high - 1)}
                    : Interval{std::min(from.high, to.low + 1), from.high},
       .isDeclared = true}));
  loop.body = collect([&] {
    const Expr *value =
        isFixed ? loop.target
                : exprs.get(Code::WrapAdd, first,
                            exprs.get(Code::WrapMul, loop.target, step));
    value = simplify(exprs.get(Code::Truncate, type, value), 0, name);
    values[index] = {value};
    // Compilers would warn of what an empty remainder does past the end.
    if (first != limit)
      fill();
  });
  return loop;
}

void Translator::translateLoop(DoOp loop, unsigned level) {
  if (level == loop.getDepth())
    return translateOps(*loop.getBody());
  bool hasThreads = level == 0 && loop.getParallel() && !isOnThreads;
  llvm::SaveAndRestore threads(isOnThreads, isOnThreads || hasThreads);
  Statement statement =
      buildLoop(loop.getIndex(level), loop.getLabel(level),
                {loop.getLowerBounds()[level], loop.getUpperBounds()[level],
                 loop.getSteps()[level]},
                [&] { translateLoop(loop, level + 1); });
  if (hasThreads) {
    statement.sharing = Statement::Threads;
    // OpenMP's threads need not take the caller's rounding mode.
    statement.work = exprs.get(Code::RoundsToNearest, Scalar::Bool, {});
    if (loop.getWork())
      statement.work = exprs.get(
          Code::And,
          exprs.get(Code::Ge, get(loop.getWork()), exprs.getIndex(minWork)),
          statement.work);
  }
  append(std::move(statement));
}

void Translator::translateFor(scf::ForOp loop) {
  if (loop.getUnsignedCmp())
    return refuse("a loop compares without sign");
  declare(loop.getRegionIterArgs());
  assignAll(loop.getRegionIterArgs(), loop.getInitArgs());
  StringRef name = getSourceName(loop.getInductionVar().getLoc());
  append(buildLoop(
      loop.getInductionVar(), name.empty() ? "i" : name,
      {loop.getLowerBound(), loop.getUpperBound(), loop.getStep()}, [&] {
        translateOps(*loop.getBody());
        assignAll(loop.getRegionIterArgs(), loop.getYieldedValues());
      }));
  bind(loop.getResults(), loop.getRegionIterArgs());
}

void Translator::translateIf(scf::IfOp branch) {
  declare(branch.getResults());
  auto translateArm = [&](Block *arm) {
    return collect([&] {
      if (!arm)
        return;
      translateOps(*arm);
      assignAll(branch.getResults(), arm->getTerminator()->getOperands());
    });
  };
  append({.kind = Statement::If,
          .value = get(branch.getCondition()),
          .body = translateArm(branch.thenBlock()),
          .orElse = translateArm(branch.elseBlock())});
}

void Translator::translateWhile(scf::WhileOp loop) {
  declare(loop.getBeforeArguments());
  assignAll(loop.getBeforeArguments(), loop.getInits());
  append({.kind = Statement::While,
          .body = collect([&] {
            translateOps(*loop.getBeforeBody());
            scf::ConditionOp test = loop.getConditionOp();
            append({.kind = Statement::If,
                    .value = exprs.negate(get(test.getCondition())),
                    .body = {{Statement::Break}}});
            bind(loop.getResults(), test.getArgs());
            bind(loop.getAfterArguments(), test.getArgs());
            translateOps(*loop.getAfterBody());
            assignAll(loop.getBeforeArguments(),
                      loop.getYieldOp().getOperands());
          })});
}

static bool precedesFallback(Operation *op) {
  return llvm::any_of(op->getUsers(), llvm::IsaPred<FallbackOp>);
}

bool Translator::translateControlFlow(Operation *op) {
  llvm::SaveAndRestore guarded(isGuarded, isGuarded || precedesFallback(op));
  bool isControlFlow = true;
  TypeSwitch<Operation *>(op)
      .Case([&](DoOp loop) { translateLoop(loop, 0); })
      .Case([&](scf::ForOp loop) { translateFor(loop); })
      .Case([&](scf::IfOp branch) { translateIf(branch); })
      .Case([&](scf::WhileOp loop) { translateWhile(loop); })
      .Case([&](RegionOp region) { translateOps(*region.getBody()); })
      .Case([&](FallbackOp fallback) {
        append({.kind = Statement::If,
                .value = exprs.negate(get(fallback.getDone())),
                .body = collect([&] { translateOps(*fallback.getBody()); })});
      })
      .Case([&](scf::ExecuteRegionOp once) {
        if (!once.getRegion().hasOneBlock())
          return refuse("'scf.execute_region' has several blocks");
        translateOps(once.getRegion().front());
        bind(once.getResults(),
             once.getRegion().front().getTerminator()->getOperands());
      })
      .Case([&](ThreadIdOp id) {
        define(id, isOnThreads ? exprs.get(Code::ThreadId, Scalar::I64, {})
                               : exprs.getIndex(0));
      })
      .Case([&](ThreadCountOp count) {
        values[count] = {save(exprs.get(Code::ThreadCount, Scalar::I64, {}))};
      })
      .Default([&](Operation *) { isControlFlow = false; });
  return isControlFlow;
}
