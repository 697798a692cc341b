//===- LaneLoops.cpp - Vectors become short loops -------------------------===//
//
// Standard source has no vectors. So a run of assignments to all lanes becomes
// one loop of a fixed length under `omp simd`, which a compiler turns back into
// straight vector code.
//
//===----------------------------------------------------------------------===//

#include "Effects.h"
#include "Tidy.h"

using namespace mlir;
using namespace mlir::nu;
using namespace mlir::nu::source;

namespace {
class LaneLoops {
public:
  LaneLoops(Function &function, Expressions &exprs)
      : function(function), exprs(exprs) {}

  void run();

private:
  size_t countCopies(ArrayRef<Statement> list);
  const Expr *roll(const Expr *first, const Expr *second, int64_t lanes);
  void rollCopies(Statements &list);
  bool canJoin(const Statement &loop, const Statement &next);
  void join(Statements &list);
  void rewrite(Statements &list,
               function_ref<const Expr *(const Expr *)> change);
  void shrinkTemporaries(Statement &loop);
  void widenLane(Statement &loop);
  void widenMasks();

  Function &function;
  Expressions &exprs;
  DenseMap<const Variable *, unsigned> mentions;
};
} // namespace

/// How many statements at the front copy cells in equal steps from one array to
/// another.
size_t LaneLoops::countCopies(ArrayRef<Statement> list) {
  auto follows = [&](size_t position, const Expr *Statement::*side) {
    const Expr *cell = list[position].*side;
    if (!cell || !cell->is(Code::Element) ||
        cell->variable != (list[0].*side)->variable)
      return false;
    if (position < 2)
      return true;
    auto getStep = [&](size_t to) {
      return exprs.subtract((*(list[to].*side))[0], (*(list[to - 1].*side))[0]);
    };
    Linear step = getStep(position), first = getStep(1);
    return step.constant == first.constant && step.terms == first.terms;
  };
  size_t count = 0;
  while (count < list.size() && list[count].kind == Statement::Assign &&
         !list[count].lanes && list[count].sharing == Statement::None &&
         follows(count, &Statement::target) &&
         follows(count, &Statement::value) &&
         !mayChange(list[0], list[0].value) &&
         !mayChange(list[0], (*list[0].target)[0]))
    ++count;
  return count;
}

/// The element that is `first` in lane 0 and `second` in lane 1.
const Expr *LaneLoops::roll(const Expr *first, const Expr *second,
                            int64_t lanes) {
  Linear step = exprs.subtract((*second)[0], (*first)[0]), index((*first)[0]);
  const Expr *lane = exprs.getLaneIndex(lanes);
  index.add(lane, step.constant);
  for (auto [term, factor] : step.terms)
    index.add(exprs.get(Code::Mul, lane, term), factor);
  return exprs.getElement(first->variable, exprs.get(index));
}

void LaneLoops::rollCopies(Statements &list) {
  constexpr size_t minCopies = 4;
  Statements kept;
  for (size_t next = 0; next < list.size();) {
    size_t count = countCopies(ArrayRef(list).drop_front(next));
    Statement &statement = kept.emplace_back(std::move(list[next++]));
    // Only the lanes of a vector are worth it.
    if (count < minCopies || !(statement.target->variable->isPrivate ||
                               statement.value->variable->isPrivate))
      continue;
    statement.lanes = count;
    statement.target = roll(statement.target, list[next].target, count);
    statement.value = roll(statement.value, list[next].value, count);
    if (Variable *vector = statement.target->variable;
        vector->isPrivate && mentions.lookup(vector) == count + 1 &&
        (*statement.target)[0] == exprs.getLaneIndex(vector->size))
      vector->definition = statement.value;
    next += count - 1;
  }
  list = std::move(kept);
}

/// Whether the lanes of `statement` can run at once.
static bool isVectorizable(const Statement &statement) {
  return statement.sharing == Statement::None &&
         !hasSlowCall(statement.value) &&
         (statement.target->is(Code::Variable) ||
          findSlope(statement.target).value_or(0) != 0);
}

bool LaneLoops::canJoin(const Statement &loop, const Statement &next) {
  constexpr size_t maxStatements = 120;
  auto leavesAlone = [&](const Statement &writer, const Statement &other) {
    return llvm::all_of(std::array{other.target, other.value, other.mask},
                        [&](const Expr *expr) {
                          return !expr || staysInLane(exprs, writer, expr);
                        });
  };
  return loop.sharing == Statement::Lanes && loop.body.size() < maxStatements &&
         loop.body[0].lanes == next.lanes && isVectorizable(next) &&
         llvm::all_of(
             loop.body,
             [&](const Statement &earlier) {
               return leavesAlone(earlier, next) && leavesAlone(next, earlier);
             });
}

/// Whether `statement` only computes a scalar, and can do so in front of
/// `loop`.
static bool canPrecede(const Statement &statement, const Statement &loop) {
  if (statement.kind == Statement::Declare ||
      (statement.value && statement.value->is(Code::Prefetch)))
    return true;
  // Loading the factors of all the sums in a register tile at once would spill.
  if (statement.value && statement.value->is(Code::Element) &&
      llvm::any_of(loop.body, [](const Statement &done) {
        return !done.target->variable->definition;
      }))
    return false;
  return statement.kind == Statement::Assign && statement.target &&
         statement.target->is(Code::Variable) &&
         statement.target->variable->definition &&
         !hasEffects(statement.value) && !mayChange(loop, statement.value);
}

/// Whether each lane of `loop` reads a row of its own. Vectors would be filled
/// cell by cell, so the compiler had better judge whether they pay.
static bool readsRows(const Statement &loop) {
  auto startsRow = [](const Expr *term) {
    return term->is(Code::Mul) && term->contains(std::mem_fn(&Expr::isLane));
  };
  auto isInOwnRow = [&](const Expr *part) {
    return part->is(Code::Element) &&
           llvm::any_of(llvm::make_first_range(Linear((*part)[0]).terms),
                        startsRow);
  };
  // Masked reads would become branches.
  return llvm::any_of(loop.body, [&](const Statement &statement) {
    return !statement.value->is(Code::IfOrZero) &&
           statement.value->contains(isInOwnRow);
  });
}

void LaneLoops::join(Statements &list) {
  Statements kept;
  std::optional<Statement> open;
  auto close = [&] {
    if (!open)
      return;
    if (readsRows(*open))
      open->sharing = Statement::None;
    shrinkTemporaries(kept.emplace_back(*std::exchange(open, std::nullopt)));
  };
  for (Statement &statement : list) {
    if (!statement.lanes) {
      if (open && !canPrecede(statement, *open))
        close();
      kept.push_back(std::move(statement));
      continue;
    }
    if (!open || !canJoin(*open, statement)) {
      close();
      open = {.kind = Statement::For,
              .target = exprs.getLane(statement.lanes),
              .value = exprs.getConstant(Scalar::I32, statement.lanes),
              .first = exprs.getConstant(Scalar::I32, 0),
              .sharing = isVectorizable(statement) ? Statement::Lanes
                                                   : Statement::None};
    }
    open->body.push_back(std::move(statement));
  }
  close();
  list = std::move(kept);
}

void LaneLoops::rewrite(Statements &list,
                        function_ref<const Expr *(const Expr *)> change) {
  walkLists(list, [&](Statements &inner) {
    for (Statement &statement : inner)
      for (const Expr **expr : statement.getExprs())
        if (*expr)
          *expr = exprs.rewrite(*expr, change);
  });
}

/// A vector that lives within one loop needs no array.
void LaneLoops::shrinkTemporaries(Statement &loop) {
  auto own = countMentions(loop.body);
  DenseMap<const Variable *, const Expr *> scalars;
  for (const Statement &statement : loop.body)
    if (Variable *vector = statement.target->variable;
        vector->kind == Variable::Array && vector->isPrivate &&
        own[vector] == mentions.lookup(vector))
      scalars[vector] =
          exprs.getVariable(exprs.addVariable({vector->name, vector->type}));
  // Another lane's cell may be read where it is known to be far enough away.
  const Expr *lane = exprs.convert(loop.target, Scalar::I64);
  loop.walk([&](const Statement &statement) {
    statement.walkExprs([&](const Expr *part) {
      if (part->is(Code::Element) && (*part)[0] != lane)
        scalars.erase(part->variable);
    });
  });
  rewrite(loop.body, [&](const Expr *part) {
    return scalars.lookup_or(part->variable, part);
  });

  Statements body;
  for (Statement &statement : loop.body) {
    statement.lanes = 0;
    const Expr *mask = std::exchange(statement.mask, nullptr);
    if (mask && (body.empty() || body.back().kind != Statement::If ||
                 body.back().value != mask || mayChange(body.back(), mask)))
      body.push_back({.kind = Statement::If, .value = mask});
    (mask ? body.back().body : body).push_back(std::move(statement));
  }
  loop.body = std::move(body);
  widenLane(loop);
}

/// A compiler picks its vectors by a loop's narrowest type. So where all the
/// data has 64 bits, the tests of the lane get as many.
void LaneLoops::widenLane(Statement &loop) {
  bool isWide = true, testsLane = false;
  walk(loop.body, [&](const Statement &statement) {
    statement.walkExprs([&](const Expr *part) {
      isWide &= !part->is(Code::Element) || getBytes(part->type) == 8;
      testsLane |= part->type == Scalar::Bool && !part->operands.empty() &&
                   (*part)[0]->isLane();
    });
  });
  if (!isWide || !testsLane)
    return;
  const Expr *lane = exprs.getLane(loop.value->bits, Scalar::I64),
             *narrow = exprs.convert(lane, Scalar::I32);
  rewrite(loop.body, [&](const Expr *part) {
    if (part == loop.target)
      return narrow;
    return part->type == Scalar::Bool && part->operands.size() == 2 &&
                   (*part)[0] == narrow && part->op <= Code::Ge
               ? exprs.get(part->op, lane,
                           exprs.convert((*part)[1], Scalar::I64))
               : part;
  });
  loop.target = lane;
  loop.first = exprs.getIndex(0);
  loop.value = exprs.getIndex(loop.value->bits);
}

/// For the same reason, masks that outlive a loop are kept in integers.
void LaneLoops::widenMasks() {
  DenseMap<const Variable *, Variable *> wide;
  auto widen = [&](const Expr *element) {
    Variable *&array = wide[element->variable];
    if (!array) {
      array = exprs.addVariable(*element->variable);
      array->type = Scalar::I32;
    }
    return exprs.getElement(array, (*element)[0]);
  };
  auto isMask = [](const Expr *expr) {
    return expr && expr->is(Code::Element) && expr->type == Scalar::Bool &&
           expr->variable->isPrivate;
  };
  walkLists(function.body, [&](Statements &list) {
    for (Statement &statement : list) {
      if (isMask(statement.target)) {
        statement.target = widen(statement.target);
        statement.value = exprs.convert(statement.value, Scalar::I32);
      }
    }
  });
  rewrite(function.body, [&](const Expr *part) {
    return isMask(part) ? exprs.get(Code::Ne, widen(part),
                                    exprs.getConstant(Scalar::I32, 0))
                        : part;
  });
}

void LaneLoops::run() {
  mentions = countMentions(function.body);
  walkLists(function.body, [&](Statements &list) { rollCopies(list); });
  inlineTemporaries(function, exprs);
  mentions = countMentions(function.body);
  walkLists(function.body, [&](Statements &list) { join(list); });
  widenMasks();
}

void source::formLaneLoops(Function &function, Expressions &exprs) {
  LaneLoops(function, exprs).run();
}
