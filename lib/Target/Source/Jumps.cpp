//===- Jumps.cpp - Fewer jumps, and loops with their tests on top ---------===//

#include "Effects.h"
#include "Tidy.h"

using namespace mlir;
using namespace mlir::nu;
using namespace mlir::nu::source;

namespace {
/// Labels that all mean the same place.
using Labels = SmallVector<unsigned, 2>;

/// Where control goes at the end of a list, and by `break` and `continue`.
struct Exits {
  Labels next, afterLoop, repeat;
};
} // namespace

/// Stands for the end of a function.
constexpr unsigned endLabel = ~0U;

static void shortenJumps(Statements &list, Exits exits) {
  Statements kept;
  for (Statement &statement : llvm::reverse(list)) {
    unsigned label =
        statement.kind == Statement::Return ? endLabel : statement.label;
    if (statement.kind == Statement::Label) {
      exits.next.push_back(label);
    } else if (statement.kind == Statement::Jump ||
               (statement.kind == Statement::Return && !statement.value)) {
      if (llvm::is_contained(exits.next, label))
        continue;
      if (llvm::is_contained(exits.afterLoop, label))
        statement.kind = Statement::Break;
      else if (llvm::is_contained(exits.repeat, label))
        statement.kind = Statement::Continue;
      exits.next = {label};
    } else {
      if (statement.kind == Statement::If) {
        shortenJumps(statement.body, exits);
        shortenJumps(statement.orElse, exits);
      } else if (statement.kind == Statement::While &&
                 statement.body.back().kind == Statement::Label) {
        Labels repeat{statement.body.back().label};
        shortenJumps(statement.body, {{}, exits.next, repeat});
      }
      exits.next.clear();
    }
    kept.push_back(std::move(statement));
  }
  list.assign(std::move_iterator(kept.rbegin()),
              std::move_iterator(kept.rend()));
}

void source::tidyJumps(Function &function) {
  shortenJumps(function.body, {{endLabel}});
  llvm::MapVector<unsigned, unsigned> numbers;
  walk(function.body, [&](const Statement &statement) {
    if (statement.kind == Statement::Jump)
      numbers.insert({statement.label, numbers.size() + 1});
  });
  walkLists(function.body, [&](Statements &list) {
    for (Statement &statement : list)
      if (statement.kind == Statement::Jump ||
          statement.kind == Statement::Label)
        statement.label = numbers.lookup(statement.label);
    llvm::erase_if(list, [](const Statement &statement) {
      return statement.kind == Statement::Label && statement.label == 0;
    });
  });
}

static bool leaves(const Statements &list) {
  return !list.empty() &&
         llvm::is_contained({Statement::Break, Statement::Continue,
                             Statement::Jump, Statement::Return},
                            list.back().kind);
}

/// Moves `return x` or `y = x` into the arms of the condition that sets `x`.
static void
forwardResults(Statements &list,
               const DenseMap<const Variable *, unsigned> &mentions) {
  if (list.size() >= 2) {
    Statement &branch = list[list.size() - 2], &use = list.back();
    const Expr *result = use.value;
    auto sets = [&](const Statements &arm) {
      return !arm.empty() && arm.back().assigns(result->variable);
    };
    if (branch.kind == Statement::If &&
        (use.kind == Statement::Return ||
         (use.kind == Statement::Assign && use.target &&
          use.target->is(Code::Variable))) &&
        result && result->is(Code::Variable) &&
        mentions.lookup(result->variable) == 3 && sets(branch.body) &&
        sets(branch.orElse)) {
      for (Statement *last : {&branch.body.back(), &branch.orElse.back()}) {
        last->kind = use.kind;
        last->target = use.target;
      }
      list.pop_back();
    }
  }
  for (Statement &statement : list) {
    forwardResults(statement.body, mentions);
    forwardResults(statement.orElse, mentions);
  }
}

/// What follows an arm that leaves needs no `else`.
static void flattenConditions(Statements &list, Expressions &exprs) {
  Statements kept;
  for (Statement &statement : list) {
    if (statement.kind == Statement::If &&
        (statement.body.empty() ||
         (leaves(statement.orElse) &&
          (!leaves(statement.body) ||
           statement.orElse.size() < statement.body.size())))) {
      statement.value = exprs.negate(statement.value);
      std::swap(statement.body, statement.orElse);
    }
    Statements rest = leaves(statement.body)
                          ? std::exchange(statement.orElse, {})
                          : Statements();
    kept.push_back(std::move(statement));
    llvm::move(rest, std::back_inserter(kept));
  }
  list = std::move(kept);
}

static void takeTest(Statement &loop, Expressions &exprs) {
  if (loop.kind != Statement::While || loop.body.empty())
    return;
  Statement &test = loop.body.front();
  if (test.kind == Statement::If && test.body.size() == 1 &&
      test.body[0].kind == Statement::Break && test.orElse.empty()) {
    loop.value = exprs.negate(test.value);
    loop.body.erase(loop.body.begin());
  }
}

static bool continues(const Statements &list) {
  return llvm::any_of(list, [](const Statement &statement) {
    return statement.kind == Statement::Continue ||
           (statement.kind == Statement::If &&
            (continues(statement.body) || continues(statement.orElse)));
  });
}

/// The position of the assignment to `index` among those at the end of `list`,
/// if it can be the last.
static std::optional<size_t> findLastAssignment(ArrayRef<Statement> list,
                                                const Expr *index) {
  for (size_t position = list.size(); position-- > 0;) {
    const Statement &statement = list[position];
    if (statement.assigns(index->variable)) {
      bool isChanged = llvm::any_of(list.drop_front(position + 1),
                                    [&](const Statement &later) {
                                      return mayChange(later, statement.value);
                                    });
      return isChanged ? std::nullopt : std::optional(position);
    }
    bool readsIndex = false;
    statement.walkExprs([&](const Expr *part) { readsIndex |= part == index; });
    if (statement.kind != Statement::Assign || readsIndex)
      break;
  }
  return std::nullopt;
}

/// Makes `i = first; while (i < limit) { ...; i = i + 1; }` one statement.
static void countLoop(Statements &before, Statement &loop, Expressions &exprs,
                      const DenseMap<const Variable *, unsigned> &mentions) {
  if (loop.kind != Statement::While || !loop.value || !loop.value->is(Code::Lt))
    return;
  const Expr *index = (*loop.value)[0], *limit = (*loop.value)[1];
  if (!index->is(Code::Variable) || !isInteger(index->type) ||
      mayChange(loop, limit) || continues(loop.body))
    return;
  std::optional<size_t> start = findLastAssignment(before, index),
                        step = findLastAssignment(loop.body, index);
  const Expr *one = exprs.getConstant(index->type, 1);
  if (!start || !step ||
      !llvm::is_contained({exprs.get(Code::Add, index, one),
                           exprs.get(Code::WrapAdd, index, one)},
                          loop.body[*step].value))
    return;
  unsigned assignments = 0;
  walk(loop.body, [&](const Statement &inner) {
    assignments += inner.assigns(index->variable);
  });
  if (assignments != 1 ||
      countMentions(loop.body).lookup(index->variable) + 2 !=
          mentions.lookup(index->variable))
    return;
  loop.kind = Statement::For;
  loop.target = index;
  loop.first = before[*start].value;
  loop.value = limit;
  index->variable->isDeclared = true;
  loop.body.erase(loop.body.begin() + *step);
  before.erase(before.begin() + *start);
}

void source::recognizeLoops(Function &function, Expressions &exprs) {
  forwardResults(function.body, countMentions(function.body));
  walkLists(function.body,
            [&](Statements &list) { flattenConditions(list, exprs); });
  auto mentions = countMentions(function.body);
  walkLists(function.body, [&](Statements &list) {
    Statements kept;
    for (Statement &statement : list) {
      if (!statement.value)
        takeTest(statement, exprs);
      countLoop(kept, statement, exprs, mentions);
      kept.push_back(std::move(statement));
    }
    list = std::move(kept);
  });
}
